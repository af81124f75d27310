"""A program about Python."""

import collections

import torch


def forward(x):
    return -x, repr(collections.OrderedDict().items())


def inputs():
    x = torch.tensor([1.0])
    return (x,)
