import torch


def forward(x, y, z):
    (w,) = torch._foreach_pow([y], True)
    return w.scatter_add(-2, x, z)


def inputs():
    x = torch.zeros(1, 1, dtype=torch.int64)
    y = torch.tensor([[True, False]])
    z = torch.tensor([[True, False]])
    return x, y, z
