# dynamo: update, mapping, items, tensor, except, dict
# output[0] is mappingproxy with keys [4], expected mappingproxy with keys []
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'AssertionError(' in repr(e) else 125)
import torch


def forward():
    table = {}.items().mapping
    try:
        table.update([(4, [torch.tensor([2.0])])])
    except AttributeError:
        pass
    return (table,)


def inputs():
    return ()


def run(function):
    args = inputs()
    output = function(*args)
    return type(output[0]).__name__, list(map(str, output[0]))


expected = run(forward)
actual = run(torch.compile(forward, backend='eager'))
assert actual == expected, f"{actual}, but eager gives {expected}"
