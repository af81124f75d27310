import torch


def forward(x):
    y = x.all()
    return torch.maximum(y, y)


def inputs():
    return (torch.zeros(0, dtype=torch.bool),)
