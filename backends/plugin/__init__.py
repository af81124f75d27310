"""A user's own back end: a file, a module or an entry point."""
