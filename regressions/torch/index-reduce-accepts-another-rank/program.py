import torch


@torch.compiler.disable(recursive=False)
def outcome_of(callable):
    try:
        callable()
    except Exception:
        return "rejected"
    return "accepted"


def forward(x, y, z):
    return outcome_of(lambda: torch.index_reduce(z, 0, y, x, "mean"))


def inputs():
    x = torch.tensor(1.5409961)
    y = torch.zeros(1, dtype=torch.int64)
    z = torch.tensor([-1.1737156])
    return x, y, z
