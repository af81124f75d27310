"""A program about Python."""

import torch


class Object:
    pass


def forward(x):
    t = type(Object()).shared8
    return -x, t


def inputs():
    x = torch.tensor([1.0])
    return (x,)


def earlier_calls():
    (x,) = inputs()
    Object.shared8 = x
    yield (x,)
