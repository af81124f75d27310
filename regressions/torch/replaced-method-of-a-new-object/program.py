"""A program about Python."""

import torch


class Object:

    def run(self, n5):
        pass


def forward(x):
    n = Object().run(-2)
    table = n
    return -x, table


def inputs():
    x = torch.tensor([1.0])
    return (x,)


def earlier_calls():
    (x,) = inputs()
    yield (x,)
    Object.run = lambda _, n18: -16
