"""The edits that make a torch program smaller."""
