"""A program about Python."""

import torch


def forward(x):

    def function(n, b=1):
        pass
    flag = function in [function]
    return -x, flag


def inputs():
    x = torch.tensor([1.0])
    return (x,)
