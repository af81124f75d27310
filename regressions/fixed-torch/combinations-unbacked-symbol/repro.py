# dynamo or AOT: combinations
# PendingUnbackedSymbolNotFound: Pending unbacked symbols {u1} not in returned outputs FakeTensor(..., size=(u0, 2), dtype=torch.bool) ((2, 1), 0).
# Exits 1 while the bug is there, and 0 once it is fixed.
import torch


torch._dynamo.config.capture_dynamic_output_shape_ops = True


def forward(x):
    return torch.combinations(x)


def inputs():
    return (torch.tensor([True, False]),)


torch.compile(forward, backend='aot_eager')(*inputs())
