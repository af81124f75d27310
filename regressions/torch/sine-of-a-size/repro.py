# inductor: tril
# CppCompileError: C++ compile error: ‘math’ was not declared in this scope
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'CppCompileError' in repr(e) else 125)
import math
import torch

torch._inductor.config.fx_graph_cache = False  # or another run's code may be used


def forward(x):
    return x.tril(round(math.sin(x.size(0))))


def inputs():
    return (torch.ones(3, 3),)


def earlier_calls():
    return [(torch.ones(2, 2),)]


def run(function):
    calls = earlier_calls()
    args = inputs()
    for each in calls:
        function(*each)
    function(*args)


run(torch.compile(forward))
