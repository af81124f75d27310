"""A program about Python."""

import torch


class Object:
    shared = -1

    def __init__(self, a, b):
        pass


def forward(x):
    Object.shared = ()
    row = Object(2, 0).shared
    return -x, row


def inputs():
    x = torch.tensor([])
    return (x,)
