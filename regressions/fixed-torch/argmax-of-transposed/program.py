import torch


def forward(x):
    return (-x).argmax()


def inputs():
    torch.manual_seed(0)
    return (torch.randn(3, 3).t(),)
