"""Stored results, marks and their history."""
