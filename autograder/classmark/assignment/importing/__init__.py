"""Converts an otter master or an nbgrader source notebook into the one-notebook form."""
