import torch


def forward(queue):
    queue[1:] = queue[:-1].clone()
    return queue


def inputs():
    return (torch.arange(512.0).reshape(4, 8, 16),)
