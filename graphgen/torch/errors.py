"""Why a program, or a part of one, cannot be generated."""

from .. import faults


class RejectStatement(Exception):
    """The statement that was tried is invalid, undefined or unwanted."""


class NoProgram(Exception):
    """The options admit no program. The message is one line for the user."""


def note_unless_rejected(activity: str, error: BaseException) -> None:
    """Eager may raise anything for what is invalid. Our own code may raise only Reject."""
    if not isinstance(error, RejectStatement) and faults.is_ours(error):
        faults.note_error(activity, error)
