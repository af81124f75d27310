import torch


def forward(x, y):
    return torch.ldexp(x, y)


def inputs():
    return torch.tensor([1, 2], dtype=torch.uint8), torch.tensor(1.0, dtype=torch.float16)
