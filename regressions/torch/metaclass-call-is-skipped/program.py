"""A program about Python."""

import torch

calls = []


class Meta(type):

    def __call__(cls, *given):
        calls.append(1)
        return super().__call__(*given)


class Object(metaclass=Meta):

    def __init__(self, a):
        self.a = a


def forward(x, object12):
    object13 = Object(object12.a)
    return (-x,)


def inputs():
    x = torch.tensor([1.0])
    object12 = Object([1])
    return x, object12
