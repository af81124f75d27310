# dynamo or AOT: pad_sequence
# RuntimeError: select_scatter does not support automatic differentiation for outputs with complex dtype.
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'does not support automatic differentiation for' in repr(e) else 125)
import torch
import torch.nn as nn


def forward(x, y):
    return nn.utils.rnn.pad_sequence([x, y])


def inputs():
    x = torch.ones(1, dtype=torch.complex64).requires_grad_()
    y = torch.tensor([complex(11.0, 0.0)])
    return x, y


torch.compile(forward, backend='aot_eager')(*inputs())
