"""A program about Python."""

import random

import torch

table = {}


def forward(x):
    table.setdefault(random.randint(0, 2), []).append(0)
    return (-x,)


def inputs():
    x = torch.tensor([1.0])
    return (x,)


def earlier_calls():
    (x,) = inputs()
    yield (x,)
