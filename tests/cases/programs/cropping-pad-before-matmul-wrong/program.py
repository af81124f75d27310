import torch
import torch.nn.functional as F


def wave(*shape):
    return (torch.arange(torch.Size(shape).numel()) * 1.7 + 0.3).sin().reshape(shape)


def forward(a, k, b, mean, var, w, c):
    rows = F.batch_norm(F.conv2d(a, k, b), mean, var, var, b).view(3, -1)
    return F.linear(F.pad(rows, (0, 40 - rows.shape[1])), w, c)


def inputs():
    return (
        wave(3, 1, 4, 4),
        wave(40, 1, 2, 2),
        wave(40),
        wave(40),
        wave(40) + 2,
        wave(7, 40),
        wave(7),
    )
