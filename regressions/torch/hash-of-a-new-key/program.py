"""A program about Python."""

import torch


class Key3:

    def __init__(self, a):
        self.a = a

    def __hash__(self):
        return self.a


def forward(x, table5):
    table5[Key3(0)] = False
    return (-x,)


def inputs():
    x = torch.tensor([1.0])
    table5 = {}
    return x, table5
