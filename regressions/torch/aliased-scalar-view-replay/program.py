import torch


def forward(x, y):
    x.neg_()
    return x.permute(0), y + 1


def inputs():
    base = torch.tensor([11.0, 12.0, 13.0])
    return base[1:], base[1:2].view(())
