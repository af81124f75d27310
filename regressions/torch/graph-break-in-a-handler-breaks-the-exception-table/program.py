"""A program about Python."""

import torch
import torch.nn as nn


def forward(x, module):
    for t3 in (x, x):
        t3.detach()
    try:
        value = min([]).tolist()
    except ValueError as error:
        try:
            module.register_buffer("extra", torch.tensor([-1.0]).detach())
            x, t = (x, x)
            raise KeyError(5) from IndexError(5)
        except (LookupError, ValueError, ArithmeticError, StopIteration) as error12:
            module.note = True
        torch._dynamo.graph_break()
        module.register_buffer("extra", t.detach())
    except (KeyError, ValueError) as error:
        pass
    finally:
        x
    return (0,)


def inputs():
    x = torch.tensor([1.0])
    module = nn.Hardtanh()
    return x, module
