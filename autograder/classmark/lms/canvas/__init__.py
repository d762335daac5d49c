"""All that is particular to Canvas."""
