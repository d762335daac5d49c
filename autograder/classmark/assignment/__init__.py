"""An instructor's course folder: assignments, lessons and solutions."""
