# reinplace_inplaceable_ops: roll → _foreach_copy_
# output[1] is 3, expected 1; allowed 0.999999523 to 1.00000048; 2 of 3 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'AssertionError(' in repr(e) else 125)
import torch

torch._inductor.config.fx_graph_cache = False  # or another run's code may be used


def forward(x):
    torch._foreach_copy_([x], [x.roll(-2)])
    return x


def inputs():
    return (torch.tensor([1.0, 2.0, 3.0]),)


expected = forward(*inputs())
# The bug is gone with: options={'disabled_passes': 'reinplace_inplaceable_ops'}
actual = torch.compile(forward)(*inputs())
torch.testing.assert_close(actual, expected)
