import torch


def forward(x, y):
    return torch.cat([x, y]).tanh()


def inputs():
    return torch.tensor([1.0, 2.0]), torch.tensor([11.0, 12.0], dtype=torch.float64)
