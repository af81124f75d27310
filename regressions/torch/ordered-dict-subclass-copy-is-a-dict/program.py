"""A program about Python."""

import collections

import torch


class Custom(collections.OrderedDict):
    pass


table4 = Custom({})


def forward(x):
    table = table4.copy()
    return -x, table


def inputs():
    x = torch.tensor([1.0])
    return (x,)
