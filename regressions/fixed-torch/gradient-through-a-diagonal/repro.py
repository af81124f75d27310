# joint_graph_passes: diagonal → mul_
# gradient of args[1][1] is 408, expected 34; allowed 33.9999838 to 34.0000162; 2 of 2 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import torch

torch.set_num_threads(1)  # inductor writes other loops for more


def forward(x, y):
    x.diagonal(0, 0, 2).mul_(y)
    return x


def inputs():
    x = torch.arange(1.0, 9.0).reshape(2, 2, 2)
    y = torch.tensor([11.0, 12.0]).requires_grad_()
    return x, y


def run(function):
    args = inputs()
    output = function(*args)
    outputs = [output]
    weights = [(torch.arange(y.numel()) % 3 + 1).reshape(y.shape).to(y) for y in outputs]
    (gradient,) = torch.autograd.grad(outputs, [args[1]], weights, materialize_grads=True)
    return gradient


expected = run(forward)
# The bug is gone with: options={'use_joint_graph_passes': False}
actual = run(torch.compile(forward))
torch.testing.assert_close(actual, expected)
