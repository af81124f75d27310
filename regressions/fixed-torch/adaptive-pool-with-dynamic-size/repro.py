# inductor: adaptive_avg_pool2d
# TypeError: cannot determine truth value of Relational: (((2*s27 + 1)//s27))*(((2*s77 + 2)//s77)) > 25
# Exits 1 while the bug is there, and 0 once it is fixed.
import torch
import torch.nn.functional as F

torch.set_num_threads(1)  # inductor writes other loops for more


def forward(x):
    return F.adaptive_avg_pool2d(x, (None, None))


def inputs():
    return (torch.arange(1.0, 49.0).reshape(4, 3, 4),)


torch.compile(forward, dynamic=True)(*inputs())
