import torch


def forward(x, y):

    def z(a0, a1):
        t1 = a0

        def f0(a2):
            t5 = a2
            return t5
        (t6,) = torch.func.vjp(f0, t1)[1](t1)
        return a0 + t6, a1 + t6
    _, w = torch._higher_order_ops.scan(z, y, x)
    return w


def inputs():
    return torch.tensor([1.0, 2.0]), torch.tensor([11.0, 12.0])
