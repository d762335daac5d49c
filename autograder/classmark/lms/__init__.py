"""What comes from a learning management system (LMS), and what goes back to it."""
