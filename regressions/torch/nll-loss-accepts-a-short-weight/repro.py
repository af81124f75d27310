# inductor: nll_loss
# output is 'accepted', expected 'rejected'
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'AssertionError(' in repr(e) else 125)
import torch
import torch.nn.functional as F

torch._inductor.config.fx_graph_cache = False  # or another run's code may be used


@torch.compiler.disable(recursive=False)
def outcome_of(callable):
    try:
        callable()
    except Exception:
        return "rejected"
    return "accepted"


def forward(x, y, z):
    return outcome_of(lambda: F.nll_loss(x, y, weight=z))


def inputs():
    x = torch.arange(1.0, 25.0).reshape(2, 3, 2, 2)
    y = torch.tensor([[[2, 2], [1, 2]], [[0, 0], [1, 0]]])
    z = torch.tensor([21.0])
    return x, y, z


def run(function):
    args = inputs()
    output = function(*args)
    return repr(output)


expected = run(forward)
actual = run(torch.compile(forward))
assert actual == expected, f"{actual}, but eager gives {expected}"
