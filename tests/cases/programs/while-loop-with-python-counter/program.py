import torch


def wave(*shape):
    return (torch.arange(torch.Size(shape).numel()) * 1.7 + 0.3).sin().reshape(shape)


def forward(a):
    return torch.while_loop(
        lambda n, t: n < 4, lambda n, t: (n + 1, t * a), (0, torch.ones_like(a))
    )[1]


def inputs():
    return (wave(3),)
