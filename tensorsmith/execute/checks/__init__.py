"""The kinds of check, a module each."""
