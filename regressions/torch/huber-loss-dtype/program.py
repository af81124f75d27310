import torch
import torch.nn.functional as F


def forward(x, y):
    return F.huber_loss(x, y)


def inputs():
    return torch.tensor([1.0, 2.0], dtype=torch.float16), torch.tensor([11.0, 12.0])
