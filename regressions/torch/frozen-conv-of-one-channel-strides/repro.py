# inductor: conv0
# AssertionError: expected size 3==3, stride 1==80 at dim=1; expected size 5==5, stride 48==16 at dim=2; expected size 16==16, stride 3==1 at dim=3
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'expected size' in repr(e) else 125)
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
        self.conv0 = nn.Conv2d(1, 3, 1)


model = Model()


def forward(x):
    return model.conv0(x)


def inputs():
    return (torch.arange(11.0, 411.0).as_strided((5, 1, 5, 16), (80, 1, 16, 1)),)


def earlier_calls():
    return [(torch.arange(1.0, 9.0).reshape(2, 1, 2, 2),)]


def run(function):
    calls = earlier_calls()
    args = inputs()
    for each in calls:
        function(*each)
    function(*args)


run(torch.compile(forward))
