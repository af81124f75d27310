# inductor: neg → cat, unfold
# output[0] shares memory with output[1], and does not in eager
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'AssertionError(' in repr(e) else 125)
import torch

torch._inductor.config.fx_graph_cache = False  # or another run's code may be used


def forward(x, y):
    z = -y
    return torch.cat([z, x]), z.unfold(-1, 5, 6)


def inputs():
    return torch.tensor([1.0, 2.0]), torch.arange(11.0, 19.0)


def run(function):
    args = inputs()
    output = function(*args)
    return output[0].untyped_storage().data_ptr() == output[1].untyped_storage().data_ptr()


expected = run(forward)
actual = run(torch.compile(forward))
assert actual == expected, f"{actual}, but eager gives {expected}"
