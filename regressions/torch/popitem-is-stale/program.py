"""A program about Python."""

import torch


def forward(x, table):
    table.popitem()
    return (-x,)


def inputs():
    x = torch.tensor([1.0])
    table = {1: "", -3: "ab"}
    return x, table


def earlier_calls():
    x, table = inputs()
    yield (x, table)
    yield (x, table)
