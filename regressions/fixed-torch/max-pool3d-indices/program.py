import torch
import torch.nn.functional as F


def forward(x):
    _, y = F.max_pool3d(x, kernel_size=5, ceil_mode=True, return_indices=True)
    return y


def inputs():
    return (torch.arange(1.0, 37.0).reshape(2, 3, 2, 3).permute(0, 1, 3, 2),)
