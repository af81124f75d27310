import torch


def forward(x):
    return torch.norm(x, p=float("inf"), dim=-1)


def inputs():
    return (torch.zeros(0, 5),)
