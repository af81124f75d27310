"""A program about Python."""

import torch


def forward(x, n):
    text = format(n)
    return (-x,)


def inputs():
    x = torch.tensor([1.0])
    n = 2
    return x, n


def earlier_calls():
    x, n = inputs()
    n %= 1
    yield (x, n)
