"""A program about Python."""

import random

import torch


def forward(x, rng):
    rng.shuffle(["12", "b"])
    return (-x,)


def inputs():
    x = torch.tensor([1.0])
    rng = random.Random(4)
    return x, rng


def earlier_calls():
    x, rng = inputs()
    yield (x, rng)
    yield (x, rng)
