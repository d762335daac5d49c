"""The judge: runs the checks on one submission and explains the result."""
