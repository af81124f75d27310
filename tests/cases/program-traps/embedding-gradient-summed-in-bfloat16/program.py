import torch
import torch.nn.functional as F


def forward(x, weight):
    return F.embedding(x, weight, scale_grad_by_freq=True)


def inputs():
    x = torch.tensor(
        [
            [1, 1, 1, 0, 0, 1, 1, 0, 0, 1, 1, 1, 1, 0, 0, 1],
            [1, 1, 1, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0],
            [0, 1, 0, 0, 0, 1, 0, 1, 0, 0, 0, 1, 1, 1, 1, 1],
            [0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 0, 0, 0, 0, 1, 0],
            [0, 0, 1, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0],
            [0, 1, 0, 1, 1, 1, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0],
        ]
    )
    weight = torch.tensor([[11.0, 12.0], [13.0, 14.0]], dtype=torch.bfloat16).requires_grad_()
    return x, weight
