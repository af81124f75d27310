import torch

torch._dynamo.config.capture_dynamic_output_shape_ops = True


def forward(x):
    y, _ = x.unique(return_counts=True, dim=-1)
    return y


def inputs():
    return (torch.tensor([[1.0, 2.0], [3.0, 4.0]]),)
