# vectorization: interpolate
# AssertionError in store (cpp.py:3055): assert isinstance(index, CppCSEVariable) and index.is_vec
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'AssertionError' in repr(e) else 125)
import torch
import torch.nn.functional as F

torch._inductor.config.fx_graph_cache = False  # or another run's code may be used
torch._inductor.config.cpp.simdlen = 512  # the bug is in vector code of this width
if torch.backends.cpu.get_cpu_capability() != "AVX512":
    sys.exit(125)


def forward(x):
    return F.interpolate(x, (1, 3, 3), mode="trilinear")


def inputs():
    return (torch.tensor([[[[[1.0]]]], [[[[2.0]]]]]).requires_grad_(),)


def run(function):
    args = inputs()
    output = function(*args)
    outputs = [output]
    weights = [(torch.arange(y.numel()) % 3 + 1).reshape(y.shape).to(y) for y in outputs]
    torch.autograd.grad(outputs, [args[0]], weights)


# The bug is gone with: options={'cpp.simdlen': 1}
run(torch.compile(forward, options={'cpp.threads': 3}))
