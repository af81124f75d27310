# fusion: neg, expm1_
# args[0][1, 0] is 1.1920929e-07, expected 1.0011718e-07; allowed 9.51258698e-08 to 1.05108484e-07; 1 of 4 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'AssertionError(' in repr(e) else 125)
import torch

torch._inductor.config.fx_graph_cache = False  # or another run's code may be used


def forward(x):
    y = -x
    x.expm1_()
    return y


def inputs():
    return (torch.tensor([[-0.0, -0.293], [1e-07, -0.0]], dtype=torch.bfloat16),)


def run(function):
    args = inputs()
    function(*args)
    return args[0][1, 0]


expected = run(forward)
# The bug is gone with: options={'max_fusion_size': 1, 'epilogue_fusion': False}
actual = run(torch.compile(forward))
torch.testing.assert_close(actual, expected, rtol=0, atol=5.5e-09)
