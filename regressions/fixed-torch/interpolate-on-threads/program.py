import torch
import torch.nn.functional as F


def forward(x):
    return F.interpolate(x, (1, 3, 3), mode="trilinear")


def inputs():
    return (torch.tensor([[[[[1.0]]]], [[[[2.0]]]]]).requires_grad_(),)
