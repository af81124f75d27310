"""A program about Python."""

import torch


def forward(x, n):
    table = {n: x, 2: 0, n: x}
    return -x, table


def inputs():
    x = torch.tensor([1.0])
    n = 2
    return x, n
