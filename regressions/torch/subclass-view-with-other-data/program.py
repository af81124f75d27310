"""A program about Python."""

import torch


class Tagged(torch.Tensor):
    pass


def forward(x):
    return (x,)


def inputs():
    x = torch.tensor([1.0])
    return (x,)


def earlier_calls():
    (x,) = inputs()
    x = x.as_subclass(Tagged)
    x.data = x.double()
    yield (x,)
