import torch


def forward(x, y):
    x.index_put_((y,), x.clone())
    return x


def inputs():
    return torch.arange(1.0, 33.0).reshape(4, 2, 4), torch.tensor([3, 3, 1, 2])
