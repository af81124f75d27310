"""A program about Python."""

import torch


class Step(torch.autograd.Function):

    def forward(context, given, factor):
        context.factor = factor


def forward(r):
    t = Step.apply(None, r)
    value = str(max(float("nan"), r))
    return (0,)


def inputs():
    return (-2.5,)
