# dynamo: register_forward_hook, pop, Module, except, dict
# calls is list of 0, expected list of 1
# Exits 1 while the bug is there, and 0 once it is fixed.
import multiprocessing
import pickle
import sys
from concurrent.futures import ProcessPoolExecutor

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'AssertionError(' in repr(e) else 125)
import torch
import torch.nn as nn


calls = []


class Net(nn.Module):

    def forward(self, t4):
        return (lambda table, n=2: table.pop(n))({})


def hook(module, arguments, t):
    calls.append(1)


net = Net()
net.register_forward_hook(hook, always_call=True)


def forward(x):
    try:
        t17 = net(x)
    except KeyError:
        pass
    return (-x,)


def inputs():
    x = torch.tensor([1.0])
    return (x,)


def run(function):
    args = inputs()
    function(*args)
    return type(calls).__name__, len(calls)


def apart(function):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function).result()


def in_eager():
    return pickle.dumps(run(forward))


if __name__ == "__main__":
    expected = pickle.loads(apart(in_eager))  # a call changes the program's state
    actual = run(torch.compile(forward, backend='eager'))
    assert actual == expected, f"{actual}, but eager gives {expected}"
