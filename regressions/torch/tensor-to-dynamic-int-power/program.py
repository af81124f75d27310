import torch


def forward(x, y):
    return y ** x


def inputs():
    return 13, torch.tensor([True, False])


def earlier_calls():
    return [(4, torch.tensor([True, False]))]
