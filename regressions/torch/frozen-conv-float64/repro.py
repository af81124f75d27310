# inductor: conv0
# RuntimeError: itensor_view_from_dense expects float/bfloat16/half/int8/fp8 tensor inputDouble
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'tensor inputDouble' in repr(e) else 125)
import torch
import torch.nn as nn

torch.set_num_threads(1)  # inductor writes other loops for more
torch._inductor.config.fx_graph_cache = False  # or another run's code may be used
torch.manual_seed(0)

# Cut from model.conv0.

torch._inductor.config.freezing = True
torch.set_grad_enabled(False)


class Model(nn.Module):

    def __init__(self):
        super().__init__()
        self.conv0 = nn.ConvTranspose3d(1, 5, 3, stride=2).to(torch.float64)


model = Model()
forward = model.conv0


def inputs():
    return (torch.tensor([[[[1.0, 2.0]], [[3.0, 4.0]]]], dtype=torch.float64),)


torch.compile(forward)(*inputs())
