# dynamo: add, |=, type, set, global, getitem
# group is set of 1: 5, expected set of 2: 2, 5
# Exits 1 while the bug is there, and 0 once it is fixed.
import multiprocessing
import pickle
import sys
from concurrent.futures import ProcessPoolExecutor

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'AssertionError(' in repr(e) else 125)
import torch


group = {5}


class Meta(type):

    def __getitem__(cls, n):
        group.add(n)


class Object(metaclass=Meta):

    def __new__(cls, *given):
        global group
        group |= group


def forward(x):
    n9 = Object(-2)
    flag = Object[2]
    return (-x,)


def inputs():
    x = torch.tensor([1.0])
    return (x,)


def run(function):
    args = inputs()
    function(*args)
    return group


def apart(function):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function).result()


def in_eager():
    return pickle.dumps(run(forward))


if __name__ == "__main__":
    expected = pickle.loads(apart(in_eager))  # a call changes the program's state
    actual = run(torch.compile(forward, backend='eager'))
    assert actual == expected, f"{actual}, but eager gives {expected}"
