"""Judging given cases: their verdicts, where an error starts, and other inputs that fail."""
