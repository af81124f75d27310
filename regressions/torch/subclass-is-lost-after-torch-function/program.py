"""A program about Python."""

import torch


class Tagged(torch.Tensor):

    @classmethod
    def __torch_function__(cls, called, kinds, arguments=(), keywords=None):
        if called is torch.add:
            return super().__torch_function__(called, kinds, arguments) + 2
        return super().__torch_function__(called, kinds, arguments)


def forward(x):
    t = x
    t13 = torch.add(x, t.as_subclass(Tagged))
    return (t13,)


def inputs():
    x = torch.tensor([1.0])
    return (x,)
