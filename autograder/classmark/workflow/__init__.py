"""Only the name that is stored in bundles of course format 1 built by classmark 0.1."""
