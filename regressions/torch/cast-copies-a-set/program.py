"""A program about Python."""

import typing

import torch


def forward(x):
    group = {-0.0}
    group9 = typing.cast(int, group)
    return -x, group, group9


def inputs():
    x = torch.tensor([1.0])
    return (x,)
