# inductor: pad
# AssertionError: expected size 2==2, stride 1==4 at dim=1; expected size 2==2, stride 4==2 at dim=2; expected size 2==2, stride 2==1 at dim=3
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'expected size' in repr(e) else 125)
import torch.nn.functional as F
import torch

torch.set_num_threads(1)  # inductor writes other loops for more
torch._inductor.config.fx_graph_cache = False  # or another run's code may be used

# Cut from model.conv0.


def forward(x):
    return F.pad(x, (1, 1, 1, 1), mode="replicate")


def inputs():
    x = torch.arange(1.0, 17.0).reshape(2, 2, 2, 2).permute(0, 3, 1, 2).requires_grad_()
    return (x,)


def run(function):
    args = inputs()
    output = function(*args)
    outputs = [output]
    weights = [(torch.arange(y.numel()) % 3 + 1).reshape(y.shape).to(y) for y in outputs]
    torch.autograd.grad(outputs, [args[0]], weights)


run(torch.compile(forward))
