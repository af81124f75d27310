"""The error envelope, and judging outputs by it."""
