"""A program about Python."""

import dataclasses


@dataclasses.dataclass(frozen=True)
class Key:
    a: object
    b: object


def forward():
    key = Key("a", 5)
    n = (key,).index(key)
    return (0,)


def inputs():
    return ()
