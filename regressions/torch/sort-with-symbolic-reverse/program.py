"""A program about Python."""

import torch

torch._dynamo.config.capture_scalar_outputs = True


def forward(x):
    flag = x.any().item()
    [1].sort(reverse=flag)
    return (0,)


def inputs():
    x = torch.tensor([1.0])
    return (x,)
