"""A program about Python."""

import torch


def forward(items, t8):
    t = t8
    t.__setattr__("note", items)
    return (0,)


def inputs():
    items = []
    t8 = torch.arange(3)
    return items, t8
