import torch


def forward(b, c, d, e):

    def f(a0, a1):
        t2 = torch.cat([b])
        return a0 + t2.sum().to(torch.int8), a1 + 1
    g, _ = torch.while_loop(lambda a0, a1: a1 < 1, f, (d, e))

    def h(a2, a3):
        t5 = a2
        return a2 + t5, a3 + 1
    i, _ = torch.while_loop(lambda a2, a3: a3 < 2, h, (g, c))
    return i


def inputs():
    b = torch.tensor([[1.0], [2.0]]).requires_grad_()
    c = torch.zeros((), dtype=torch.int64)
    d = torch.tensor([[21], [22]])
    e = torch.zeros((), dtype=torch.int64)
    return b, c, d, e
