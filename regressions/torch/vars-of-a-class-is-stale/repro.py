# dynamo: vars, setattr, getitem, __sub__, -
# output[1][0] is 0, expected -1; 1 of 1 elements wrong
# Exits 1 while the bug is there, and 0 once it is fixed.
import multiprocessing
import pickle
import sys
from concurrent.futures import ProcessPoolExecutor

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'AssertionError(' in repr(e) else 125)
import torch


class Object:
    shared = (0, -1, -1)

    def __sub__(self, row9):
        Object.shared = row9


object15 = Object()


def forward(x):
    t = object15 - (-1, 3, -3)
    row = vars(Object)["shared"]
    return -x, row


def inputs():
    x = torch.tensor([1.0])
    return (x,)


def run(function):
    args = inputs()
    output = function(*args)
    return output[1][0]


def apart(function):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function).result()


def in_eager():
    return pickle.dumps(run(forward))


if __name__ == "__main__":
    expected = pickle.loads(apart(in_eager))  # a call changes the program's state
    actual = run(torch.compile(forward, backend='eager'))
    torch.testing.assert_close(actual, expected)
