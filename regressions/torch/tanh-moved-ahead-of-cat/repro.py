# pre_grad_passes: cat → tanh
# output[0] is 0.76159418, expected 0.76159416; allowed 0.76159415595576085 to 0.76159415595576885; 2 of 4 elements outside; precision=float32 would explain it
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'AssertionError(' in repr(e) else 125)
import torch

torch._inductor.config.fx_graph_cache = False  # or another run's code may be used


def forward(x, y):
    return torch.cat([x, y]).tanh()


def inputs():
    return torch.tensor([1.0, 2.0]), torch.tensor([11.0, 12.0], dtype=torch.float64)


expected = forward(*inputs())
# The bug is gone with: options={'use_pre_grad_passes': False}
actual = torch.compile(forward)(*inputs())
torch.testing.assert_close(actual, expected, rtol=1e-12, atol=1e-12)
