import torch


def forward():
    return torch.arange(8).clamp(1) % 2


def inputs():
    return ()
