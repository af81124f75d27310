# inductor: add → amax
# gradient of args[0][0] is nan, expected 0; 2 of 2 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'AssertionError(' in repr(e) else 125)
import torch

torch._inductor.config.fx_graph_cache = False  # or another run's code may be used


def forward(x, y):
    return torch.add(x, y).amax(0)


def inputs():
    x = torch.tensor([-0.8735, 0.00426], dtype=torch.float16).requires_grad_()
    y = torch.tensor([11.0, 12.0], dtype=torch.float16)
    return x, y


def run(function):
    args = inputs()
    output = function(*args)
    outputs = [output]
    weights = [(torch.arange(y.numel()) % 3 + 1).reshape(y.shape).to(y) for y in outputs]
    (gradient,) = torch.autograd.grad(outputs, [args[0]], weights, materialize_grads=True)
    return gradient


expected = run(forward)
actual = run(torch.compile(forward))
torch.testing.assert_close(actual, expected, rtol=0.01, atol=0.01)
