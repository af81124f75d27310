import torch


def forward(x):
    y = torch.ones(())
    return torch._higher_order_ops.scan(lambda a, b: (a + b, a - b), y, x)


def inputs():
    return (torch.tensor([0.0, 1.0, 2.0]),)
