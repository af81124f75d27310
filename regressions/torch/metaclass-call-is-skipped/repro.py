# dynamo: unpacking, type, super, __call__
# calls is list of 1, expected list of 2
# Exits 1 while the bug is there, and 0 once it is fixed.
import multiprocessing
import pickle
import sys
from concurrent.futures import ProcessPoolExecutor

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'AssertionError(' in repr(e) else 125)
import torch


calls = []


class Meta(type):

    def __call__(cls, *given):
        calls.append(1)
        return super().__call__(*given)


class Object(metaclass=Meta):

    def __init__(self, a):
        self.a = a


def forward(x, object12):
    object13 = Object(object12.a)
    return (-x,)


def inputs():
    x = torch.tensor([1.0])
    object12 = Object([1])
    return x, object12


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
