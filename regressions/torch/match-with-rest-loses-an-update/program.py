"""A program about Python."""

import torch


class Object:

    def __init__(self, b):
        self.b = b


object4 = Object({})


def forward(x):
    match object4.b:
        case {"b": _, **value}:
            pass
    value15 = len({0, x})
    object4.b.update([("a", x)])
    return (-x,)


def inputs():
    x = torch.tensor([1.0])
    return (x,)


def earlier_calls():
    (x,) = inputs()
    yield (x,)
    yield (x,)
