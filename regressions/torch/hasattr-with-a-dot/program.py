"""A program about Python."""

import copy
import types

import torch


def forward(x):
    return (hasattr(copy.copy(types.SimpleNamespace()), str(x.dtype)),)


def inputs():
    x = torch.tensor([1.0])
    return (x,)
