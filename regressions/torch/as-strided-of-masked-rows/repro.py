# dynamo or AOT: getitem → as_strided
# GuardOnDataDependentSymNode: Could not guard on data-dependent expression Eq(u0, 0) (unhinted: Eq(u0, 0)). (Size-like symbols: u0)
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'Could not guard on data' in repr(e) else 125)
import torch


torch._dynamo.config.capture_dynamic_output_shape_ops = True


def forward(x, y):
    return y[x].as_strided((2, 2, 1), (1, 1, 3))


def inputs():
    x = torch.tensor([True, False])
    y = torch.arange(11.0, 19.0).reshape(2, 2, 2).requires_grad_()
    return x, y


torch.compile(forward, backend='aot_eager')(*inputs())
