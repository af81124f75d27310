import torch


def forward(x, y, z):
    return torch.add(torch.mm(x, y), z, alpha=2)


def inputs():
    x = torch.tensor([[1.0, 2.0], [3.0, 4.0]])
    y = torch.tensor([[11.0, 12.0], [13.0, 14.0]])
    z = torch.tensor([21.0, 22.0])
    return x, y, z
