import torch


def forward(x, y, z):
    return (x @ y.transpose(-2, -1) / 2.0).softmax(-0) @ z


def inputs():
    x = torch.arange(1.0, 17.0).reshape(2, 2, 2, 2)
    y = torch.arange(11.0, 27.0).reshape(2, 2, 2, 2)
    z = torch.arange(21.0, 37.0).reshape(2, 2, 2, 2)
    return x, y, z
