import torch


def forward(x, y, z):
    w = -z
    w[x] = 0.1
    w[:, y] = 1
    return w


def inputs():
    x = torch.tensor([[True, False], [True, False]])
    y = torch.tensor([0, 1])
    z = torch.tensor([[21.0, 22.0], [23.0, 24.0]]).requires_grad_()
    return x, y, z
