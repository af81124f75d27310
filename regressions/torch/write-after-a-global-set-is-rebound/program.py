"""A program about Python."""

import torch

group = {5}


class Meta(type):

    def __getitem__(cls, n):
        group.add(n)


class Object(metaclass=Meta):

    def __new__(cls, *given):
        global group
        group |= group


def forward(x):
    n9 = Object(-2)
    flag = Object[2]
    return (-x,)


def inputs():
    x = torch.tensor([1.0])
    return (x,)
