# inductor: to → mm
# RuntimeError: reorder_linear_weight: weight's dtype should be float
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 's dtype should be float' in repr(e) else 125)
import torch
import torch.nn as nn

torch.set_num_threads(1)  # inductor writes other loops for more
torch._inductor.config.fx_graph_cache = False  # or another run's code may be used
torch.manual_seed(0)

torch._inductor.config.freezing = True
torch.set_grad_enabled(False)


class Model(nn.Module):

    def __init__(self):
        super().__init__()
        self.buffer0 = torch.randint(-4, 5, (17, 17))


model = Model()


def forward(x):
    return torch.mm(x, model.buffer0.to(x.dtype))


def inputs():
    return (torch.arange(1, 35).reshape(2, 17),)


torch.compile(forward)(*inputs())
