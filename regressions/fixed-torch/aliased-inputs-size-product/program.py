import torch


def forward(x, y):
    x.neg_()
    return y + 1


def inputs():
    base = torch.arange(11, 95)
    return base.view(2, 3, 7, 2), base.as_strided((2,), (2,))
