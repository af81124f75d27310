# joint_graph_passes: ones → mul
# output shares memory with args[0], and does not in eager
# Exits 1 while the bug is there, and 0 once it is fixed.
import torch

torch.set_num_threads(1)  # inductor writes other loops for more


def forward(x):
    return x * torch.ones(2, 2)


def inputs():
    return (torch.tensor([[1.0, 2.0], [3.0, 4.0]]),)


def run(function):
    args = inputs()
    output = function(*args)
    return output.untyped_storage().data_ptr() == args[0].untyped_storage().data_ptr()


expected = run(forward)
# The bug is gone with: options={'use_joint_graph_passes': False}
actual = run(torch.compile(forward))
assert actual == expected, f"{actual}, but eager gives {expected}"
