# dynamo: setattr
# output[1] is Python int, expected tuple of 0
# Exits 1 while the bug is there, and 0 once it is fixed.
import multiprocessing
import pickle
import sys
from concurrent.futures import ProcessPoolExecutor

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'AssertionError(' in repr(e) else 125)
import torch


class Object:
    shared = -1

    def __init__(self, a, b):
        pass


def forward(x):
    Object.shared = ()
    row = Object(2, 0).shared
    return -x, row


def inputs():
    x = torch.tensor([])
    return (x,)


def run(function):
    args = inputs()
    output = function(*args)
    return type(output[1]).__name__


def apart(function):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function).result()


def in_eager():
    return pickle.dumps(run(forward))


if __name__ == "__main__":
    expected = pickle.loads(apart(in_eager))  # a call changes the program's state
    actual = run(torch.compile(forward, backend='eager'))
    assert actual == expected, f"{actual}, but eager gives {expected}"
