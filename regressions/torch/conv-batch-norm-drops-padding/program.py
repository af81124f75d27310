import torch
import torch.nn.functional as F


def forward(x, y, z, w):
    return F.batch_norm(F.conv2d(x, y, padding=1), z, w, None)


def inputs():
    x = torch.arange(1.0, 17.0).reshape(2, 2, 2, 2)
    y = torch.arange(11.0, 27.0).reshape(2, 2, 2, 2)
    z = torch.tensor([21.0, 22.0])
    w = torch.tensor([31.0, 32.0])
    return x, y, z, w
