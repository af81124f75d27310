import torch


def forward(x, y):
    return torch.full((1000, 15), y, dtype=x.dtype).cumsum(1)


def inputs():
    return torch.tensor([1, 2]), 1.375
