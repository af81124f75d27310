# dynamo or AOT: expand → fill_
# output[1] is 0.0010000467, expected 0.001; allowed 0.000999999338 to 0.00100000076; 2 of 2 elements outside; precision=float16 or tf32 would explain it
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'AssertionError(' in repr(e) else 125)
import torch


def forward(x):
    x.expand(-1).fill_(0.001)
    return x


def inputs():
    return (torch.tensor([1.0, 2.0]),)


expected = forward(*inputs())
actual = torch.compile(forward, backend='aot_eager')(*inputs())
torch.testing.assert_close(actual, expected, rtol=1e-09, atol=1e-09)
