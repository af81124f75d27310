import torch
import torch.nn.functional as F


def forward(x, y, z):
    return F.linear(x, z.to(torch.bfloat16)) * y


def inputs():
    x = torch.arange(1.0, 9.0, dtype=torch.bfloat16).reshape(2, 2, 2)
    y = torch.tensor([11.0, 12.0], dtype=torch.bfloat16)
    z = torch.tensor([[21, 22], [23, 24]], dtype=torch.int8)
    return x, y, z
