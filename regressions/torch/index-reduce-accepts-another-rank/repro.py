# inductor: index_reduce
# output is 'accepted', expected 'rejected'
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'AssertionError(' in repr(e) else 125)
import torch

torch._inductor.config.fx_graph_cache = False  # or another run's code may be used


@torch.compiler.disable(recursive=False)
def outcome_of(callable):
    try:
        callable()
    except Exception:
        return "rejected"
    return "accepted"


def forward(x, y, z):
    return outcome_of(lambda: torch.index_reduce(z, 0, y, x, "mean"))


def inputs():
    x = torch.tensor(1.5409961)
    y = torch.zeros(1, dtype=torch.int64)
    z = torch.tensor([-1.1737156])
    return x, y, z


def run(function):
    args = inputs()
    output = function(*args)
    return repr(output)


expected = run(forward)
actual = run(torch.compile(forward))
assert actual == expected, f"{actual}, but eager gives {expected}"
