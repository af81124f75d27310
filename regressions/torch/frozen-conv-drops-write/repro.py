# inductor: conv2d, neg_
# args[0][0, 0, 0, 0] is 1, expected -1; allowed -1.00000048 to -0.999999523; 48 of 48 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'AssertionError(' in repr(e) else 125)
import torch
import torch.nn.functional as F
import torch.nn as nn

torch._inductor.config.fx_graph_cache = False  # or another run's code may be used
torch.manual_seed(0)

torch._inductor.config.freezing = True
torch.set_grad_enabled(False)


class Model(nn.Module):

    def __init__(self):
        super().__init__()
        self.weight0 = torch.randn(1, 6, 1, 1)


model = Model()


def forward(x):
    y = F.conv2d(x, model.weight0)
    x.neg_()
    return y


def inputs():
    return (torch.arange(1.0, 49.0).reshape(2, 6, 2, 2),)


def run(function):
    args = inputs()
    function(*args)
    return args[0]


expected = run(forward)
actual = run(torch.compile(forward))
torch.testing.assert_close(actual, expected)
