import torch


def forward(x):
    return torch.istft(x, n_fft=7)


def inputs():
    x = torch.tensor([
        [complex(1.0, 0.0), complex(2.0, 0.0)], [complex(3.0, 0.0), complex(4.0, 0.0)],
        [complex(5.0, 0.0), complex(6.0, 0.0)], [complex(7.0, 0.0), complex(8.0, 0.0)],
        [complex(9.0, 0.0), complex(10.0, 0.0)], [complex(11.0, 0.0), complex(12.0, 0.0)],
        [complex(13.0, 0.0), complex(14.0, 0.0)]
    ])
    return (x,)
