import torch


def forward(x, y):
    x.view(torch.uint8).bitwise_not_()
    x[:, -1] = y
    return x


def inputs():
    x = torch.tensor([[[True, False], [True, False]], [[True, False], [True, False]]])
    y = torch.tensor([True, False])
    return x, y
