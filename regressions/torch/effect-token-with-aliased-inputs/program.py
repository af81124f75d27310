import torch
import torch.nn.functional as F


def forward(a, b, c):
    d = F.max_pool2d(a, kernel_size=(8, 5))
    e = torch.linalg.tensorinv(b, ind=3)
    c.neg_()
    return e, d


def inputs():
    base = torch.arange(21, 221)
    a = base.view(5, 8, 5)
    b = torch.eye(12).reshape(2, 2, 3, 12, 1)
    c = base.as_strided((2, 2, 2), (40, 15, 1), 5)
    return a, b, c
