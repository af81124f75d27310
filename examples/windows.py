import torch


def forward(signal):
    signal.unfold(0, 2, 2).mul_(2)  # no window covers the last element
    return signal


def inputs():
    return (torch.arange(1.0, 6.0),)
