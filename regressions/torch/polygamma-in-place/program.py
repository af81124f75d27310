import torch


def forward(x):
    x.polygamma_(4)
    return x


def inputs():
    return (torch.tensor([1.0, 2.0]),)
