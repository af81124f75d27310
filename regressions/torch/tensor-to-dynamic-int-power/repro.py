# inductor: pow
# RuntimeError: aten::pow() Expected a value of type 'Tensor' for argument 'exponent' but instead found type 'SymInt'.
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'Expected a value of type' in repr(e) else 125)
import torch

torch._inductor.config.fx_graph_cache = False  # or another run's code may be used


def forward(x, y):
    return y ** x


def inputs():
    return 13, torch.tensor([True, False])


def earlier_calls():
    return [(4, torch.tensor([True, False]))]


def run(function):
    for args in earlier_calls():
        function(*args)
    args = inputs()
    function(*args)


run(torch.compile(forward))
