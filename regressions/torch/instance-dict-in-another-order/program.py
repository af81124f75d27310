"""A program about Python."""

import math

import torch


class Object:

    def __init__(self, a, b, c):
        self.a = a
        self.b = b

    def __trunc__(self):
        self.c = self


object12 = Object([0.0], 0, 0)


def forward(x):
    r = math.trunc(object12)
    object12.__init__(*vars(object12).values())
    return (-x,)


def inputs():
    x = torch.tensor([1.0])
    return (x,)
