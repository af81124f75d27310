# reinplace_inplaceable_ops: _foreach_add_
# AssertionError: <built-in function getitem> is not an OpOverload
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'is not an OpOverload' in repr(e) else 125)
import torch

torch._inductor.config.fx_graph_cache = False  # or another run's code may be used


def forward(x, y, z, w):
    torch._foreach_add_([w, x], [z, y])
    return x


def inputs():
    x = torch.ones(1, dtype=torch.complex128)
    y = torch.tensor([complex(11.0, 0.0)], dtype=torch.complex128)
    z = torch.tensor([complex(21.0, 0.0), complex(22.0, 0.0)], dtype=torch.complex128)
    w = torch.tensor([complex(31.0, 0.0), complex(32.0, 0.0)], dtype=torch.complex128)
    return x, y, z, w


# The bug is gone with: options={'disabled_passes': 'reinplace_inplaceable_ops'}
torch.compile(forward)(*inputs())
