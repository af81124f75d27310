# pre_grad_passes: unbind → cat
# AttributeError: 'NoneType' object has no attribute 'users'
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'object has no attribute' in repr(e) else 125)
import torch

torch._inductor.config.fx_graph_cache = False  # or another run's code may be used


def forward(x):
    _, y, z = torch.unbind(x)
    return torch.cat([y, y, z])


def inputs():
    return (torch.arange(1.0, 7.0).reshape(3, 2),)


# The bug is gone with: options={'use_pre_grad_passes': False}
torch.compile(forward, options={'pre_grad_fusion_options': {'normalization_pass': {}, 'unbind_cat_to_view_pass': {}}})(*inputs())
