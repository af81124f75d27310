import torch
import torch.nn.functional as F


def forward(x):
    return F.pixel_shuffle(x.clone(), upscale_factor=1)


def inputs():
    return (torch.tensor([[[True, False], [True, False]], [[True, False], [True, False]]]),)
