"""A program about Python."""

import bisect

import torch

fn = lambda r: bisect.bisect_right([0.0], r)


def forward(items):
    stream = map(fn, items)
    torch._dynamo.graph_break()
    items[-2] = -0.25
    return stream


def inputs():
    return ([0.0, 1.0],)
