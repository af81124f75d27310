import torch


def forward(x):
    y, z, w = x.unbind(-2)
    return torch.stack([w, y, z])


def inputs():
    return (torch.arange(1.0, 7.0).reshape(3, 2),)
