"""A program about Python."""

import torch


class Wrapper:

    def __init__(self, a):
        pass

    def __index__(self):
        pass


def forward(x):
    flag = False
    try:
        value = float(Wrapper(0))
    except TypeError:
        flag = True
    return -x, flag


def inputs():
    x = torch.tensor([1.0])
    return (x,)
