# Cut from model.conv0.
import torch.nn.functional as F
import torch


def forward(x):
    return F.pad(x, (1, 1, 1, 1), mode="replicate")


def inputs():
    x = torch.arange(1.0, 17.0).reshape(2, 2, 2, 2).permute(0, 3, 1, 2).requires_grad_()
    return (x,)
