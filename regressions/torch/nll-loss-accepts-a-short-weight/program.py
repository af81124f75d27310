import torch
import torch.nn.functional as F


@torch.compiler.disable(recursive=False)
def outcome_of(callable):
    try:
        callable()
    except Exception:
        return "rejected"
    return "accepted"


def forward(x, y, z):
    return outcome_of(lambda: F.nll_loss(x, y, weight=z))


def inputs():
    x = torch.arange(1.0, 25.0).reshape(2, 3, 2, 2)
    y = torch.tensor([[[2, 2], [1, 2]], [[0, 0], [1, 0]]])
    z = torch.tensor([21.0])
    return x, y, z
