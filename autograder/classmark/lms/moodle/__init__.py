"""All that is particular to Moodle."""
