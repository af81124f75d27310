"""A program about Python."""

import itertools


def forward(span):
    stream = reversed(span)
    items = [list(run) for _, run in itertools.groupby(stream, lambda n: "ab")]
    return items


def inputs():
    span = range(5)
    return (span,)
