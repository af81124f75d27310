import torch


def forward(x, y):
    z = x.unfold(-1, 1, 2)
    if x.sum():
        x.add_(y)
    return z.narrow(-3, 1, 1)


def inputs():
    x = torch.tensor([[[1.0], [2.0]], [[3.0], [4.0]]])
    y = torch.tensor([[[11.0], [12.0]], [[13.0], [14.0]]])
    return x, y
