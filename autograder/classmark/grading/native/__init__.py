"""Scores a notebook against one of classmark's own assignments."""
