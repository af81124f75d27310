# post_grad_passes: clone → index_put_
# output[2, 0, 0] is 9, expected 25; allowed 24.9999881 to 25.0000119; 8 of 32 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'AssertionError(' in repr(e) else 125)
import torch

torch._inductor.config.fx_graph_cache = False  # or another run's code may be used


def forward(x, y):
    x.index_put_((y,), x.clone())
    return x


def inputs():
    return torch.arange(1.0, 33.0).reshape(4, 2, 4), torch.tensor([3, 3, 1, 2])


expected = forward(*inputs())[2, 0, 0]
# The bug is gone with: options={'use_post_grad_passes': False}
actual = torch.compile(forward)(*inputs())[2, 0, 0]
torch.testing.assert_close(actual, expected, rtol=0, atol=1.3e-05)
