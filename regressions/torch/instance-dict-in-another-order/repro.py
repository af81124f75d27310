# dynamo: vars, values, trunc, unpacking, setattr, __trunc__
# object12.a is the same object as object12, expected list of 1
# Exits 1 while the bug is there, and 0 once it is fixed.
import multiprocessing
import pickle
import sys
from concurrent.futures import ProcessPoolExecutor

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'AssertionError(' in repr(e) else 125)
import math
import torch


class Object:

    def __init__(self, a, b, c):
        self.a = a
        self.b = b

    def __trunc__(self):
        self.c = self


object12 = Object([0.0], 0, 0)


def forward(x):
    r = math.trunc(object12)
    object12.__init__(*vars(object12).values())
    return (-x,)


def inputs():
    x = torch.tensor([1.0])
    return (x,)


def run(function):
    args = inputs()
    function(*args)
    return object12.a is object12


def apart(function):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function).result()


def in_eager():
    return pickle.dumps(run(forward))


if __name__ == "__main__":
    expected = pickle.loads(apart(in_eager))  # a call changes the program's state
    actual = run(torch.compile(forward, backend='eager'))
    assert actual == expected, f"{actual}, but eager gives {expected}"
