"""A program about Python."""

import torch

table = {}


class Step(torch.autograd.Function):

    def forward(context, given, factor):
        table.update(table.items())


def forward():
    t = Step.apply(0, -0.0)
    kind = table.__class__
    torch._dynamo.graph_break()
    flag = kind in {}
    return (0,)


def inputs():
    return ()
