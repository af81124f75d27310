"""A program about Python."""

import torch


def generate(t):
    yield True
    t[...] += -2


def forward(x):
    stream7 = generate(x)
    if x:
        pass
    stream = stream7
    return (0,)


def inputs():
    x = torch.tensor([1.0])
    return (x,)
