"""A program about Python."""

import torch.nn as nn

module = nn.ReLU()


def function(items6):
    module7 = nn.ModuleList([module])[False]
    del module7.total


def forward():
    flag = False
    try:
        items = function([-2])
    except AttributeError:
        flag = True
    return (flag,)


def inputs():
    return ()
