import torch


def forward(x, y):
    return torch.add(x, y).amax(0)


def inputs():
    x = torch.tensor([-0.8735, 0.00426], dtype=torch.float16).requires_grad_()
    y = torch.tensor([11.0, 12.0], dtype=torch.float16)
    return x, y
