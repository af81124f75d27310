"""A program about Python."""

import torch


class Object:
    shared = (0, -1, -1)

    def __sub__(self, row9):
        Object.shared = row9


object15 = Object()


def forward(x):
    t = object15 - (-1, 3, -3)
    row = vars(Object)["shared"]
    return -x, row


def inputs():
    x = torch.tensor([1.0])
    return (x,)
