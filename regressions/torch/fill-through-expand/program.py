import torch


def forward(x):
    x.expand(-1).fill_(0.001)
    return x


def inputs():
    return (torch.tensor([1.0, 2.0]),)
