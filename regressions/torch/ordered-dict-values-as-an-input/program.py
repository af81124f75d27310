"""A program about Python."""

import collections

import torch

view = collections.OrderedDict({"c": -0.0}).values()


def forward(x):
    stream = iter(view)
    return -x, stream


def inputs():
    x = torch.tensor([1.0])
    return (x,)
