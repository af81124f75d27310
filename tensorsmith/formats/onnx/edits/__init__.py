"""The edits that make a model smaller."""
