# inductor: masked_select
# RuntimeError: u0 <= 3
# Exits 1 while the bug is there, and 0 once it is fixed.
import torch

torch.set_num_threads(1)  # inductor writes other loops for more

torch._dynamo.config.capture_dynamic_output_shape_ops = True


def forward(x, y):
    return x.masked_select(y)


def inputs():
    x = torch.tensor([1.0, 2.0, 3.0])
    y = torch.tensor([[True, False, True], [False, True, False], [True, False, True]])
    return x, y


torch.compile(forward)(*inputs())
