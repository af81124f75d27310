import torch


def forward(x, y, z):
    w = -z
    return torch.cond(y, lambda a: a + x, lambda a: a.clone(), (w,))


def inputs():
    x = torch.tensor([[1, 2]])
    y = torch.ones((), dtype=torch.bool)
    z = torch.tensor([[21, 22], [23, 24]])
    return x, y, z
