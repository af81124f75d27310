# inductor: item → mul
# NameError: name 'u0' is not defined
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'is not defined' in repr(e) else 125)
import torch

torch._inductor.config.fx_graph_cache = False  # or another run's code may be used

torch._dynamo.config.capture_scalar_outputs = True


def forward(x, y):
    return x * y.item()


def inputs():
    return torch.tensor([1.0, 2.0]).requires_grad_(), torch.zeros((), dtype=torch.bool)


def run(function):
    args = inputs()
    output = function(*args)
    outputs = [output]
    weights = [(torch.arange(y.numel()) % 3 + 1).reshape(y.shape).to(y) for y in outputs]
    torch.autograd.grad(outputs, [args[0]], weights)


run(torch.compile(forward))
