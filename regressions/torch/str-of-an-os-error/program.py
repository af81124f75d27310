"""A program about Python."""

import torch


def forward(x):
    return -x, str(OSError(-2, -3))


def inputs():
    x = torch.tensor([1.0])
    return (x,)
