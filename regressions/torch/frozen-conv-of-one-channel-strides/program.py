import torch
import torch.nn as nn

torch._inductor.config.freezing = True
torch.set_grad_enabled(False)


class Model(nn.Module):

    def __init__(self):
        super().__init__()
        self.conv0 = nn.Conv2d(1, 3, 1)


model = Model()


def forward(x):
    return model.conv0(x)


def inputs():
    return (torch.arange(11.0, 411.0).as_strided((5, 1, 5, 16), (80, 1, 16, 1)),)


def earlier_calls():
    return [(torch.arange(1.0, 9.0).reshape(2, 1, 2, 2),)]
