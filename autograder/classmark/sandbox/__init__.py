"""The confined process in which student code runs."""
