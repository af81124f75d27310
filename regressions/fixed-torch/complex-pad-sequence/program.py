import torch
import torch.nn as nn


def forward(x, y):
    return nn.utils.rnn.pad_sequence([x, y])


def inputs():
    x = torch.ones(1, dtype=torch.complex64).requires_grad_()
    y = torch.tensor([complex(11.0, 0.0)])
    return x, y
