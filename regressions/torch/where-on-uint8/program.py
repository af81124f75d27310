import torch


def forward(mask, x, y):
    return torch.where(mask, x, y)


def inputs():
    mask = torch.tensor([1, 2], dtype=torch.uint8)
    x = torch.tensor([11.0, 12.0])
    y = torch.tensor([21.0, 22.0])
    return mask, x, y
