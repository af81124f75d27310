# inductor: unique
# AssertionError: expected size 2==2, stride 1==2 at dim=0; expected size 2==2, stride 2==1 at dim=1
# Exits 1 while the bug is there, and 0 once it is fixed.
import torch

torch.set_num_threads(1)  # inductor writes other loops for more

torch._dynamo.config.capture_dynamic_output_shape_ops = True


def forward(x):
    y, _ = x.unique(return_counts=True, dim=-1)
    return y


def inputs():
    return (torch.tensor([[1.0, 2.0], [3.0, 4.0]]),)


torch.compile(forward)(*inputs())
