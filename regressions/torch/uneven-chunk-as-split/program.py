import torch


def forward(x):
    _, y, _ = x.chunk(3)
    return y


def inputs():
    return (torch.arange(1.0, 9.0),)
