"""All that is particular to Gradescope."""
