import torch

torch._dynamo.config.capture_dynamic_output_shape_ops = True


def forward(x):
    y, _ = torch.where(x)
    return y.neg_()


def inputs():
    return (torch.tensor([[True], [False]]),)
