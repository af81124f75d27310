import torch

torch._dynamo.config.capture_dynamic_output_shape_ops = True


def forward(x, y):
    return x.masked_select(y)


def inputs():
    x = torch.tensor([1.0, 2.0, 3.0])
    y = torch.tensor([[True, False, True], [False, True, False], [True, False, True]])
    return x, y
