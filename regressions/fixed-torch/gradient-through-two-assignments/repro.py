# reinplace_inplaceable_ops: neg → setitem, setitem
# gradient of args[2][0, 1] is -2, expected -0; 2 of 4 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'AssertionError(' in repr(e) else 125)
import torch

torch._inductor.config.fx_graph_cache = False  # or another run's code may be used


def forward(x, y, z):
    w = -z
    w[x] = 0.1
    w[:, y] = 1
    return w


def inputs():
    x = torch.tensor([[True, False], [True, False]])
    y = torch.tensor([0, 1])
    z = torch.tensor([[21.0, 22.0], [23.0, 24.0]]).requires_grad_()
    return x, y, z


def run(function):
    args = inputs()
    output = function(*args)
    outputs = [output]
    weights = [(torch.arange(y.numel()) % 3 + 1).reshape(y.shape).to(y) for y in outputs]
    (gradient,) = torch.autograd.grad(outputs, [args[2]], weights, materialize_grads=True)
    return gradient


expected = run(forward)
# The bug is gone with: options={'disabled_passes': 'reinplace_inplaceable_ops'}
actual = run(torch.compile(forward))
torch.testing.assert_close(actual, expected)
