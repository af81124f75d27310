"""A program about Python."""

import torch


@torch.compiler.disable
def uncompiled(value):
    return value


class Object:

    def __init__(self, a):
        self.a = a


def forward():
    return (uncompiled(Object([-3]).__dict__.copy)(),)


def inputs():
    return ()
