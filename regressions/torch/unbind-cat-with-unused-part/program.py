import torch


def forward(x):
    _, y, z = torch.unbind(x)
    return torch.cat([y, y, z])


def inputs():
    return (torch.arange(1.0, 7.0).reshape(3, 2),)
