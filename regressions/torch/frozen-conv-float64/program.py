# Cut from model.conv0.
import torch
import torch.nn as nn

torch._inductor.config.freezing = True
torch.set_grad_enabled(False)


class Model(nn.Module):

    def __init__(self):
        super().__init__()
        self.conv0 = nn.ConvTranspose3d(1, 5, 3, stride=2).to(torch.float64)


model = Model()
forward = model.conv0


def inputs():
    return (torch.tensor([[[[1.0, 2.0]], [[3.0, 4.0]]]], dtype=torch.float64),)
