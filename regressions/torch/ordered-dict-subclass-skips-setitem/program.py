"""A program about Python."""

import collections

import torch

calls = []


class Custom(collections.OrderedDict):

    def __setitem__(self, n, t):
        calls.append(1)


def forward(x):
    table = Custom({0: 0})
    return (-x,)


def inputs():
    x = torch.tensor([1.0])
    return (x,)
