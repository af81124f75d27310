import torch
import torch.nn.functional as F


def forward(x):
    _, y = F.max_pool2d(x, kernel_size=(3, 2), padding=1, dilation=(1, 2), return_indices=True)
    return y, x + 1


def inputs():
    return (torch.tensor([[[1.0], [2.0]], [[3.0], [4.0]]]),)
