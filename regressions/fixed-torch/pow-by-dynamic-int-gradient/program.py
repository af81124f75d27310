import torch


def forward(x, y):
    return x.pow(y)


def inputs():
    return torch.tensor([11.0, 12.0]).requires_grad_(), 3


def earlier_calls():
    return [(torch.tensor([1.0, 2.0]), 2)]
