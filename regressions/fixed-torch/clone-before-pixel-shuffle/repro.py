# remove_noop_ops: clone → pixel_shuffle
# output shares memory with args[0], and does not in eager
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'AssertionError(' in repr(e) else 125)
import torch
import torch.nn.functional as F

torch._inductor.config.fx_graph_cache = False  # or another run's code may be used


def forward(x):
    return F.pixel_shuffle(x.clone(), upscale_factor=1)


def inputs():
    return (torch.tensor([[[True, False], [True, False]], [[True, False], [True, False]]]),)


def run(function):
    args = inputs()
    output = function(*args)
    return output.untyped_storage().data_ptr() == args[0].untyped_storage().data_ptr()


expected = run(forward)
# The bug is gone with: options={'disabled_passes': 'remove_noop_ops'}
actual = run(torch.compile(forward))
assert actual == expected, f"{actual}, but eager gives {expected}"
