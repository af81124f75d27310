# inductor: avg_pool2d
# AssertionError in avg_pool2d_backward (lowering.py:6510): assert len(padding) == 2
# Exits 1 while the bug is there, and 0 once it is fixed.
import torch
import torch.nn.functional as F

torch.set_num_threads(1)  # inductor writes other loops for more


def forward(x):
    return F.avg_pool2d(x, (2, 2), (), (0,), False)


def inputs():
    return (torch.arange(1.0, 9.0).reshape(2, 2, 2).requires_grad_(),)


def run(function):
    args = inputs()
    output = function(*args)
    outputs = [output]
    weights = [(torch.arange(y.numel()) % 3 + 1).reshape(y.shape).to(y) for y in outputs]
    torch.autograd.grad(outputs, [args[0]], weights)


run(torch.compile(forward))
