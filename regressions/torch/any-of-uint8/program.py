import torch


def forward(x):
    return x.any()


def inputs():
    return (torch.tensor([1, 2], dtype=torch.uint8),)
