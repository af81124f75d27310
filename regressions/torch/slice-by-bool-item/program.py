import torch

torch._dynamo.config.capture_scalar_outputs = True


def forward(x, y):
    return y[:x.item()]


def inputs():
    return torch.ones((), dtype=torch.bool), torch.tensor([11.0, 12.0])
