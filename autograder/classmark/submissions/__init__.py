"""What students hand in: who sent it, when, and what is inside."""
