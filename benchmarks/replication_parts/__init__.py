"""The experiments behind docs/replication.md, and the sections of that page."""
