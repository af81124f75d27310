# inductor: add, add → flex_attention → add
# NotImplementedError: Unsupported for `epilogue_nodes` in CppFlexAttentionTemplate.
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'in CppFlexAttentionTemplate' in repr(e) else 125)
import torch
from torch.nn.attention.flex_attention import flex_attention

torch.set_num_threads(1)  # inductor writes other loops for more
torch._inductor.config.fx_graph_cache = False  # or another run's code may be used


def forward(x):
    return flex_attention(x, x + 1, x + 2) + 3


def inputs():
    return (torch.ones(1, 1, 4, 16),)


torch.compile(forward)(*inputs())
