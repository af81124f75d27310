"""A program about Python."""

import random

import torch


def forward(x):
    return -x, random.sample([True, True], 2)


def inputs():
    x = torch.tensor([1.0])
    return (x,)


def earlier_calls():
    (x,) = inputs()
    yield (x,)
