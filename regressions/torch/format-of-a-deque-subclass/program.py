"""A program about Python."""

import collections

import torch


class Custom(collections.deque):
    pass


def forward(x):
    queue = Custom([0])
    text = "{0[0]}".format(queue)
    return -x, text


def inputs():
    x = torch.tensor([1.0])
    return (x,)
