import torch
import torch.nn.functional as F


def forward(x):
    return F.channel_shuffle(x, 2)


def inputs():
    return (torch.arange(1.0, 9.0).reshape(2, 2, 2),)
