import torch


def forward(x, y):
    x.neg_()
    return y + 1


def inputs():
    base = torch.arange(11, 36)
    return base[:22].view(2, 11), base.as_strided((2, 2), (11, 1), 12)
