import torch
import torch.nn.functional as F


def forward(x, y, z):
    w = F.layer_norm(x, (2,), z, z)
    z.neg_()
    return w, F.layer_norm(y, (2,), z, z)


def inputs():
    return torch.tensor([1.0, 2.0]), torch.tensor([11.0, 12.0]), torch.tensor([21.0, 22.0])
