# remove_noop_ops: householder_product
# gradient of args[0][4, 1, 0] is -2.4500042e+08, expected 61105.906; allowed -431132.873 to 553344.685; 3 of 20 elements outside; precision=float16 or tf32 would explain it
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'AssertionError(' in repr(e) else 125)
import torch

torch._inductor.config.fx_graph_cache = False  # or another run's code may be used


def forward(x, y):
    return torch.linalg.householder_product(x, y)


def inputs():
    x = torch.tensor([
        [complex(1.0, 0.0), complex(2.0, 0.0)], [complex(3.0, 0.0), complex(4.0, 0.0)],
        [complex(5.0, 0.0), complex(6.0, 0.0)], [complex(7.0, 0.0), complex(8.0, 0.0)],
        [complex(9.0, 0.0), complex(10.0, 0.0)]
    ]).requires_grad_()
    y = torch.tensor([complex(11.0, 0.0), complex(12.0, 0.0)])
    return x, y


def run(function):
    args = inputs()
    output = function(*args)
    outputs = [output]
    weights = [(torch.arange(y.numel()) % 3 + 1).reshape(y.shape).to(y) for y in outputs]
    (gradient,) = torch.autograd.grad(outputs, [args[0]], weights, materialize_grads=True)
    return gradient[4, 1].real


expected = run(forward)
# The bug is gone with: options={'disabled_passes': 'remove_noop_ops'}
actual = run(torch.compile(forward))
torch.testing.assert_close(actual, expected, rtol=0, atol=5.4e+05)
