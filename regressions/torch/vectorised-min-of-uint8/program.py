import torch


def forward(x):
    return x.min()


def inputs():
    return (torch.arange(1, 17, dtype=torch.uint8),)
