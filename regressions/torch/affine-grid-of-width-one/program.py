import torch
import torch.nn.functional as F


def forward(x):
    return F.affine_grid(x, [1, 65, 3, 1])


def inputs():
    return (torch.arange(1.0, 7.0).reshape(1, 2, 3).requires_grad_(),)
