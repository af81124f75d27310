import torch
import torch.nn as nn

torch._inductor.config.freezing = True
torch.set_grad_enabled(False)


class Model(nn.Module):

    def __init__(self):
        super().__init__()
        self.conv0 = nn.ConvTranspose2d(3, 1, 1, dilation=2)
        self.norm0 = nn.BatchNorm2d(1)


model = Model().eval()


def forward(x):
    return model.norm0(model.conv0(x))


def inputs():
    return (torch.arange(1.0, 37.0).reshape(3, 3, 2, 2),)
