import torch
import torch.nn as nn

torch._inductor.config.freezing = True
torch.set_grad_enabled(False)


class Model(nn.Module):

    def __init__(self):
        super().__init__()
        self.buffer0 = torch.randint(-4, 5, (17, 17))


model = Model()


def forward(x):
    return torch.mm(x, model.buffer0.to(x.dtype))


def inputs():
    return (torch.arange(1, 35).reshape(2, 17),)
