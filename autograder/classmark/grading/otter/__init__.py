"""Scores a notebook against an autograder.zip that otter made, by otter's rules."""
