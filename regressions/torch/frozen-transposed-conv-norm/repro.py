# inductor: conv0 → norm0
# RuntimeError: Given transposed=1, weight of size [3, 1, 1, 1], expected bias to be 1-dimensional with 1 elements, but got bias of size [3] instead
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'but got bias of size' in repr(e) else 125)
import torch
import torch.nn as nn

torch._inductor.config.fx_graph_cache = False  # or another run's code may be used
torch.manual_seed(0)

torch._inductor.config.freezing = True
torch.set_grad_enabled(False)


class Model(nn.Module):

    def __init__(self):
        super().__init__()
        self.conv0 = nn.ConvTranspose2d(3, 1, 1, dilation=2)
        self.norm0 = nn.BatchNorm2d(1)


model = Model().eval()


def forward(x):
    return model.norm0(model.conv0(x))


def inputs():
    return (torch.arange(1.0, 37.0).reshape(3, 3, 2, 2),)


torch.compile(forward)(*inputs())
