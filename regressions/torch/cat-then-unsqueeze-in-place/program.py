import torch


def forward(x):
    y = torch.cat([x])
    y.unsqueeze_(-1)
    return y


def inputs():
    return (torch.tensor([31.0, 32.0]),)
