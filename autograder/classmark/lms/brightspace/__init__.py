"""All that is particular to Brightspace."""
