import torch


def forward(x, y):
    z = -y
    return torch.cat([z, x]), z.unfold(-1, 5, 6)


def inputs():
    return torch.tensor([1.0, 2.0]), torch.arange(11.0, 19.0)
