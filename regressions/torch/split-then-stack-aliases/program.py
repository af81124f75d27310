import torch


def forward(x):
    y, z, w = torch.split(x, [2, 2, 2], 1)
    return torch.stack([y, z, w], 1)


def inputs():
    return (torch.arange(1.0, 13.0).reshape(2, 6),)
