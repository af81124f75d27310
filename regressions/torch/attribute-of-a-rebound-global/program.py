"""A program about Python."""

import collections

import torch


class Custom(collections.UserDict):
    pass


table = Custom(collections.OrderedDict())


def forward(x):
    table.extra = "ab"
    return (-x,)


def inputs():
    x = torch.tensor([1.0])
    return (x,)


def earlier_calls():
    global table
    (x,) = inputs()
    yield (x,)
    table = collections.OrderedDict()
