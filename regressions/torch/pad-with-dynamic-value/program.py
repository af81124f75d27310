import torch


def forward(x, y):
    return torch.constant_pad_nd(y, (-1, -2, 1, 1), x)


def inputs():
    return 20, torch.arange(21, 27).reshape(2, 3)


def earlier_calls():
    return [(6, torch.arange(1, 7).reshape(2, 3)), (1, torch.arange(11, 17).reshape(2, 3))]
