"""A torch program's files, and how they are loaded and called."""
