"""Why a program, or a part of one, cannot be generated."""


class Reject(Exception):
    """The statement that was tried is invalid, undefined or unwanted."""


class Impossible(Exception):
    """The options admit no program. The message is one line for the user."""
