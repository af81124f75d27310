import torch
import torch.nn.functional as F


def forward(x):
    return F.avg_pool2d(x, (2, 2), (), (0,), False)


def inputs():
    return (torch.arange(1.0, 9.0).reshape(2, 2, 2).requires_grad_(),)
