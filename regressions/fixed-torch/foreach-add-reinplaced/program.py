import torch


def forward(x, y, z, w):
    torch._foreach_add_([w, x], [z, y])
    return x


def inputs():
    x = torch.ones(1, dtype=torch.complex128)
    y = torch.tensor([complex(11.0, 0.0)], dtype=torch.complex128)
    z = torch.tensor([complex(21.0, 0.0), complex(22.0, 0.0)], dtype=torch.complex128)
    w = torch.tensor([complex(31.0, 0.0), complex(32.0, 0.0)], dtype=torch.complex128)
    return x, y, z, w
