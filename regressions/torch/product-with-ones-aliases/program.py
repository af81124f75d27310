import torch


def forward(x):
    return x * torch.ones(2, 2)


def inputs():
    return (torch.tensor([[1.0, 2.0], [3.0, 4.0]]),)
