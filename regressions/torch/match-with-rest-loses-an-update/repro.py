# dynamo: update, len, set, second call, match, dict
# args[0] does not share memory with object4.b['a'], and does in eager
# Exits 1 while the bug is there, and 0 once it is fixed.
import multiprocessing
import pickle
import sys
from concurrent.futures import ProcessPoolExecutor

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'AssertionError(' in repr(e) else 125)
import torch


class Object:

    def __init__(self, b):
        self.b = b


object4 = Object({})


def forward(x):
    match object4.b:
        case {"b": _, **value}:
            pass
    value15 = len({0, x})
    object4.b.update([("a", x)])
    return (-x,)


def inputs():
    x = torch.tensor([1.0])
    return (x,)


def earlier_calls():
    (x,) = inputs()
    yield (x,)
    yield (x,)


def run(function):
    calls = earlier_calls()
    args = inputs()
    for each in calls:
        function(*each)
    function(*args)
    return args[0].untyped_storage().data_ptr() == object4.b['a'].untyped_storage().data_ptr()


def apart(function):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function).result()


def in_eager():
    return pickle.dumps(run(forward))


if __name__ == "__main__":
    expected = pickle.loads(apart(in_eager))  # a call changes the program's state
    actual = run(torch.compile(forward, backend='eager'))
    assert actual == expected, f"{actual}, but eager gives {expected}"
