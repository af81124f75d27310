import torch


def forward(x):
    y = -x
    x.expm1_()
    return y


def inputs():
    return (torch.tensor([[-0.0, -0.293], [1e-07, -0.0]], dtype=torch.bfloat16),)
