"""Synthetic classes, for trying classmark out and for measuring it."""
