"""A program about Python."""

import torch

table = {}


def forward(x):
    row = (*table,)
    return -x, row


def inputs():
    x = torch.tensor([1.0])
    return (x,)


def earlier_calls():
    (x,) = inputs()
    yield (x,)
    table.update(a=7)
