"""An assignment that is one notebook, read into the files that the folder form has."""
