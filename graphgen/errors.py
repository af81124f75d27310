"""The errors that cross a package's boundary."""


class BadInput(Exception):
    """What the user gave cannot be used. The message is one line: the cause, and what to do."""


class Unevaluable(Exception):
    """The reference has no way to compute this model."""


class Unrunnable(Exception):
    """The model cannot be run on these inputs: shapes do not fit, or an index is out of range."""


class Undefined(Exception):
    """A result is undefined or not finite, and the reference was asked to avoid that."""
