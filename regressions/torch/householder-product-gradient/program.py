import torch


def forward(x, y):
    return torch.linalg.householder_product(x, y)


def inputs():
    x = torch.tensor([
        [complex(1.0, 0.0), complex(2.0, 0.0)], [complex(3.0, 0.0), complex(4.0, 0.0)],
        [complex(5.0, 0.0), complex(6.0, 0.0)], [complex(7.0, 0.0), complex(8.0, 0.0)],
        [complex(9.0, 0.0), complex(10.0, 0.0)]
    ]).requires_grad_()
    y = torch.tensor([complex(11.0, 0.0), complex(12.0, 0.0)])
    return x, y
