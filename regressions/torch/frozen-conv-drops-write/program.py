import torch
import torch.nn.functional as F
import torch.nn as nn

torch._inductor.config.freezing = True
torch.set_grad_enabled(False)


class Model(nn.Module):

    def __init__(self):
        super().__init__()
        self.weight0 = torch.randn(1, 6, 1, 1)


model = Model()


def forward(x):
    y = F.conv2d(x, model.weight0)
    x.neg_()
    return y


def inputs():
    return (torch.arange(1.0, 49.0).reshape(2, 6, 2, 2),)
