# Cut from model.pool0.
import torch.nn.functional as F
import torch


def forward(x):
    return F.avg_pool2d(x, 3, 3, 0, True)


def inputs():
    return (torch.tensor([[[1.0, 2.0]], [[3.0, 4.0]]]).requires_grad_(),)
