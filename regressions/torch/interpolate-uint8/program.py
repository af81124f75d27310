import torch
import torch.nn.functional as F


def forward(x):
    return F.interpolate(x, scale_factor=2, mode="bilinear")


def inputs():
    x = torch.tensor([
        [[[1, 2], [3, 4]], [[5, 6], [7, 8]]], [[[9, 10], [11, 12]], [[13, 14], [15, 16]]]
    ], dtype=torch.uint8)
    return (x,)
