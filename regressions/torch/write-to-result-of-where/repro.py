# dynamo or AOT: where → neg_
# GuardOnDataDependentSymNode: Could not extract specialized integer from data-dependent expression u0 (unhinted: u0). (Size-like symbols: u0)
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'Could not extract specialized integer from' in repr(e) else 125)
import torch


torch._dynamo.config.capture_dynamic_output_shape_ops = True


def forward(x):
    y, _ = torch.where(x)
    return y.neg_()


def inputs():
    return (torch.tensor([[True], [False]]),)


torch.compile(forward, backend='aot_eager')(*inputs())
