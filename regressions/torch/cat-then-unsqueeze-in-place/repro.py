# pre_grad_passes: cat → unsqueeze_
# AssertionError: expected all tensors to match ndim or be empty
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'expected all tensors to match ndim' in repr(e) else 125)
import torch

torch._inductor.config.fx_graph_cache = False  # or another run's code may be used


def forward(x):
    y = torch.cat([x])
    y.unsqueeze_(-1)
    return y


def inputs():
    return (torch.tensor([31.0, 32.0]),)


# The bug is gone with: options={'use_pre_grad_passes': False}
torch.compile(forward, options={'pre_grad_fusion_options': {'normalization_pass': {}, 'batch_tanh': {'min_fuse_set_size': 2}}})(*inputs())
