import torch


def forward(x):
    return x.nansum(0, dtype=torch.bool)


def inputs():
    return (torch.arange(1.0, 19.0).reshape(2, 3, 3),)
