# dynamo: deque, *
# output[1] is deque of 2, expected Custom of 2
# Exits 1 while the bug is there, and 0 once it is fixed.
import multiprocessing
import pickle
import sys
from concurrent.futures import ProcessPoolExecutor

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'AssertionError(' in repr(e) else 125)
import collections
import torch


class Custom(collections.deque):
    pass


queue = Custom([0])


def forward(x):
    queue9 = queue * 2
    return -x, queue9


def inputs():
    x = torch.tensor([1.0])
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
