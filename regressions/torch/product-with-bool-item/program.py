import torch

torch._dynamo.config.capture_scalar_outputs = True


def forward(x, y):
    return x * y.item()


def inputs():
    return torch.tensor([1.0, 2.0]).requires_grad_(), torch.zeros((), dtype=torch.bool)
