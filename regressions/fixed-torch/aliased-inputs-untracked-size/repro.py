# dynamo or AOT: tensordot, neg_
# RuntimeError: s18*s77**2 (<class 'torch.SymInt'>, 140096703423696)is not tracked with proxy for <torch.fx.experimental.proxy_tensor.PythonKeyTracer object at 0x7f6ace2b7a10>
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'is not tracked with proxy for' in repr(e) else 125)
import torch


def forward(x, y, z):
    w = torch.tensordot(x, y)
    z.neg_()
    return w


def inputs():
    base = torch.arange(21, 2020)
    x = torch.arange(1, 1001).reshape(10, 10, 10)
    y = base.as_strided((10, 10, 10), (200, 20, 2))
    z = base.as_strided((2, 2, 2), (2, 200, 20))
    return x, y, z


torch.compile(forward, backend='aot_eager', dynamic=True)(*inputs())
