"""A program about Python."""

import torch


def forward(x, group):
    group.__init__()
    return (-x,)


def inputs():
    x = torch.tensor([1.0])
    group = {4}
    return x, group
