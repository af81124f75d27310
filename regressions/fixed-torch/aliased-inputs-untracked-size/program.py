import torch


def forward(x, y, z):
    w = torch.tensordot(x, y)
    z.neg_()
    return w


def inputs():
    base = torch.arange(21, 2020)
    x = torch.arange(1, 1001).reshape(10, 10, 10)
    y = base.as_strided((10, 10, 10), (200, 20, 2))
    z = base.as_strided((2, 2, 2), (2, 200, 20))
    return x, y, z
