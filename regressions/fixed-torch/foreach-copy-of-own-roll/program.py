import torch


def forward(x):
    torch._foreach_copy_([x], [x.roll(-2)])
    return x


def inputs():
    return (torch.tensor([1.0, 2.0, 3.0]),)
