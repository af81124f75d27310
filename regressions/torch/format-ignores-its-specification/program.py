"""A program about Python."""

import torch


def forward(x):
    return -x, format(3, ">4")


def inputs():
    x = torch.tensor([1.0])
    return (x,)
