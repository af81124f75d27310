"""A program about Python."""

import torch
import torch.nn as nn

calls = []


class Net(nn.Module):

    def forward(self, t4):
        return (lambda table, n=2: table.pop(n))({})


def hook(module, arguments, t):
    calls.append(1)


net = Net()
net.register_forward_hook(hook, always_call=True)


def forward(x):
    try:
        t17 = net(x)
    except KeyError:
        pass
    return (-x,)


def inputs():
    x = torch.tensor([1.0])
    return (x,)
