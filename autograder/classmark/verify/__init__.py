"""Evidence that an assignment's checks are fair to right answers and sharp with wrong ones."""
