import torch


def forward(x, y, z):
    return z.index_add(-1, x, y, alpha=2)


def inputs():
    return torch.tensor([0, 1]), torch.tensor([True, False]), torch.tensor([True, False])
