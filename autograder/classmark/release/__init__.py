"""What an instructor hands out: notebooks and zips."""
