import torch

torch._dynamo.config.capture_dynamic_output_shape_ops = True


def forward(x):
    return torch.combinations(x)


def inputs():
    return (torch.tensor([True, False]),)
