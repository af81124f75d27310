import torch


def forward(x):
    return torch.logspace(0, x, 1, -3.7)


def inputs():
    return (torch.zeros((), dtype=torch.int64),)
