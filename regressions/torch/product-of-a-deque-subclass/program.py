"""A program about Python."""

import collections

import torch


class Custom(collections.deque):
    pass


queue = Custom([0])


def forward(x):
    queue9 = queue * 2
    return -x, queue9


def inputs():
    x = torch.tensor([1.0])
    return (x,)
