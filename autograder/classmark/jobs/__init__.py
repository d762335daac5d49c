"""Whole jobs, from files to files: build an assignment, grade a class, answer Gradescope."""
