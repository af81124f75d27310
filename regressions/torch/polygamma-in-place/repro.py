# dynamo or AOT: polygamma_
# RuntimeError: Found a custom (non-ATen) operator whose output has alias annotations: aten::polygamma_(Tensor(a!) self, int n) -> Tensor(a!). We only support functionalizing operators whose outputs do 
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'The alias annotation specifies that the' in repr(e) else 125)
import torch


def forward(x):
    x.polygamma_(4)
    return x


def inputs():
    return (torch.tensor([1.0, 2.0]),)


torch.compile(forward, backend='aot_eager')(*inputs())
