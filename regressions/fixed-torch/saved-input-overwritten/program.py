import torch


def forward(x, y):
    x.mul_(y)
    return x


def inputs():
    return torch.tensor([1.0, 2.0]), torch.tensor([11.0, 12.0]).requires_grad_()
