# dynamo: tolist, tensor, register_buffer, min, graph_break, finally
# AssertionError: exception table entry start instruction has no offset
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'exception table entry start instruction has' in repr(e) else 125)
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


torch.compile(forward, backend='eager')(*inputs())
