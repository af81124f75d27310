import torch


def forward(x):
    return torch.cholesky_solve(x, x)


def inputs():
    return (torch.zeros(0, 0, dtype=torch.complex64).requires_grad_(),)
