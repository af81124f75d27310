import torch


def forward(x):
    y, z = x.unbind()
    return torch.stack([y, z], 1)


def inputs():
    return (torch.arange(1.0, 9.0).reshape(2, 2, 2),)
