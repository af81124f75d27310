"""A program about Python."""

import collections
import random

import torch
import torch.utils._pytree as pytree


def forward(x):
    table = pytree.tree_map([-2].__getitem__, random.choice([collections.defaultdict()]))
    return -x, table


def inputs():
    x = torch.tensor([1.0])
    return (x,)
