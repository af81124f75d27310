import torch


def forward(x, y):
    return (x * y).argmax()


def inputs():
    return torch.arange(1.0, 7.0).reshape(2, 3), torch.arange(11.0, 17.0).reshape(3, 2).t()
