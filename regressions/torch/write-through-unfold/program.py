import torch


def forward(x):
    x.unfold(0, 1, 2).neg_()
    return x


def inputs():
    return (torch.tensor([1.0, 2.0]),)
