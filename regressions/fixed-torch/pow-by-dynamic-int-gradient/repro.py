# dynamo or AOT: pow
# RuntimeError: false INTERNAL ASSERT FAILED at "/__w/pytorch/pytorch/c10/core/Scalar.h":273, please report a bug to PyTorch. NYI SymInt equality
# Exits 1 while the bug is there, and 0 once it is fixed.
import torch


def forward(x, y):
    return x.pow(y)


def inputs():
    return torch.tensor([11.0, 12.0]).requires_grad_(), 3


def earlier_calls():
    return [(torch.tensor([1.0, 2.0]), 2)]


def run(function):
    for args in earlier_calls():
        function(*args)
    args = inputs()
    function(*args)


run(torch.compile(forward, backend='aot_eager'))
