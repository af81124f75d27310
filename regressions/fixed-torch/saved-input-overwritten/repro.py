# dynamo or AOT: mul_
# RuntimeError: one of the variables needed for gradient computation has been modified by an inplace operation: [torch.FloatTensor [2]], which is output 0 of torch::autograd::CopyBackwards, is at versio
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'one of the variables needed for' in repr(e) else 125)
import torch


def forward(x, y):
    x.mul_(y)
    return x


def inputs():
    return torch.tensor([1.0, 2.0]), torch.tensor([11.0, 12.0]).requires_grad_()


def run(function):
    args = inputs()
    output = function(*args)
    outputs = [output]
    weights = [(torch.arange(y.numel()) % 3 + 1).reshape(y.shape).to(y) for y in outputs]
    torch.autograd.grad(outputs, [args[1]], weights)


run(torch.compile(forward, backend='aot_eager'))
