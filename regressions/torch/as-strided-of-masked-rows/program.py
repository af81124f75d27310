import torch

torch._dynamo.config.capture_dynamic_output_shape_ops = True


def forward(x, y):
    return y[x].as_strided((2, 2, 1), (1, 1, 3))


def inputs():
    x = torch.tensor([True, False])
    y = torch.arange(11.0, 19.0).reshape(2, 2, 2).requires_grad_()
    return x, y
