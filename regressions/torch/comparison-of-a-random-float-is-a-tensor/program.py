"""A program about Python."""

import random


def forward():
    return (random.uniform(-1, 1) > 0,)


def inputs():
    return ()
