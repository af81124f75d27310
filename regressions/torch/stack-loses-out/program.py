import torch


def forward(x, y, z, w):
    torch.stack([x, y, z], 2, out=w)
    return w


def inputs():
    x = torch.tensor([[[[1.0, 2.0]], [[3.0, 4.0]]]])
    y = torch.tensor([[[[11.0, 12.0]], [[13.0, 14.0]]]])
    z = torch.tensor([[[[21.0, 22.0]], [[23.0, 24.0]]]])
    w = torch.arange(31.0, 43.0).reshape(1, 2, 3, 1, 2)
    return x, y, z, w
