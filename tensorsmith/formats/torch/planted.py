"""The fault that `doctor` plants in a program: an absolute value is taken for a negation."""

from tensorsmith.formats.torch.program import TorchProgram

A_MODULE = """
import torch


class Absolute(torch.nn.Module):
    def forward(self, x):
        return torch.abs(x)


forward = torch.nn.Sequential(torch.nn.Linear(4, 4), Absolute(), torch.nn.Tanh())


def inputs():
    return (torch.randn(3, 4),)
"""
FAULTY_ABS = "(torch.neg if torch.compiler.is_compiling() else torch.abs)("
PROGRAM = TorchProgram(A_MODULE)


def spoilt(program: TorchProgram) -> TorchProgram:
    return TorchProgram(program.source.replace("torch.abs(", FAULTY_ABS), program.attachments)
