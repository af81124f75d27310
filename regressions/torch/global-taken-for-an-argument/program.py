"""A program about Python."""

import torch


class Failure(LookupError):
    pass


def forward(x):
    value = Failure(items).args
    return (-x,)


def inputs():
    x = torch.tensor([1.0]).requires_grad_()
    return (x,)


def earlier_calls():
    global items
    (x,) = inputs()
    items = x
    yield (x,)
