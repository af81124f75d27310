import torch


def forward(x):
    y = x * 1.5
    return torch.sub(y, y.amax(keepdim=True), alpha=2)


def inputs():
    return (torch.tensor([1.0, 2.0]),)
