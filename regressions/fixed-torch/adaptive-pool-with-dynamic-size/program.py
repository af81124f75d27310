import torch
import torch.nn.functional as F


def forward(x):
    return F.adaptive_avg_pool2d(x, (None, None))


def inputs():
    return (torch.arange(1.0, 49.0).reshape(4, 3, 4),)
