# pattern_matcher: split → stack
# output shares memory with args[0], and does not in eager
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'AssertionError(' in repr(e) else 125)
import torch

torch._inductor.config.fx_graph_cache = False  # or another run's code may be used


def forward(x):
    y, z, w = torch.split(x, [2, 2, 2], 1)
    return torch.stack([y, z, w], 1)


def inputs():
    return (torch.arange(1.0, 13.0).reshape(2, 6),)


def run(function):
    args = inputs()
    output = function(*args)
    return output.untyped_storage().data_ptr() == args[0].untyped_storage().data_ptr()


expected = run(forward)
# The bug is gone with: options={'pattern_matcher': False}
actual = run(torch.compile(forward))
assert actual == expected, f"{actual}, but eager gives {expected}"
