import math

import torch


def forward(x):
    return x.tril(round(math.sin(x.size(0))))


def inputs():
    return (torch.ones(3, 3),)


def earlier_calls():
    return [(torch.ones(2, 2),)]
