import torch


def forward(x, y):
    x.diagonal(0, 0, 2).mul_(y)
    return x


def inputs():
    x = torch.arange(1.0, 9.0).reshape(2, 2, 2)
    y = torch.tensor([11.0, 12.0]).requires_grad_()
    return x, y
