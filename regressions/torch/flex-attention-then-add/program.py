import torch
from torch.nn.attention.flex_attention import flex_attention


def forward(x):
    return flex_attention(x, x + 1, x + 2) + 3


def inputs():
    return (torch.ones(1, 1, 4, 16),)
