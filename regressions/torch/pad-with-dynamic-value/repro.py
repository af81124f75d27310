# inductor: constant_pad_nd
# TypeError: Cannot convert symbols to int
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'Cannot convert symbols to int' in repr(e) else 125)
import torch

torch._inductor.config.fx_graph_cache = False  # or another run's code may be used


def forward(x, y):
    return torch.constant_pad_nd(y, (-1, -2, 1, 1), x)


def inputs():
    return 20, torch.arange(21, 27).reshape(2, 3)


def earlier_calls():
    return [(6, torch.arange(1, 7).reshape(2, 3)), (1, torch.arange(11, 17).reshape(2, 3))]


def run(function):
    for args in earlier_calls():
        function(*args)
    args = inputs()
    function(*args)


run(torch.compile(forward))
