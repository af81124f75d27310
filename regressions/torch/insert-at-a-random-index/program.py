"""A program about Python."""

import random


def forward():
    [0].insert(random.Random().randint(0, 9), 2)
    return (0,)


def inputs():
    return ()
