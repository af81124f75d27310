"""A program about Python."""

import enum


class Key4(enum.Enum):
    GREEN = 2


def forward():
    try:
        key8 = Key4(3)
    except ValueError:
        pass
    return (0,)


def inputs():
    return ()
