"""The error that stands for a user's mistake."""


class BadInput(Exception):
    """What the user gave cannot be used. The message is one line: the cause, and what to do."""
