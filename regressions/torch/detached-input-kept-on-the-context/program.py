"""A program about Python."""

import torch

calls = []


class Step(torch.autograd.Function):

    def forward(context, given, factor):
        context.kept = given.detach()
        calls.append(1)
        return given

    def backward(context, gradient):
        return (gradient * context.kept,)


def forward(x):
    t = Step.apply(x, False)
    return (0,)


def inputs():
    x = torch.tensor([1.0]).requires_grad_()
    return (x,)
