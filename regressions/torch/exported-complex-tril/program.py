import torch


def forward(x):
    return x.tril()


def inputs():
    x = torch.tensor([[complex(1.0, 0.0), complex(2.0, 0.0)], [complex(3.0, 0.0), complex(4.0, 0.0)]], dtype=torch.complex128)
    return (x,)
