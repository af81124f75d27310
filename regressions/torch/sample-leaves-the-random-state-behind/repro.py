# dynamo: sample, second call
# random.getstate()[1] differs from eager's, and so will the next draws
# Exits 1 while the bug is there, and 0 once it is fixed.
import multiprocessing
import pickle
import sys
from concurrent.futures import ProcessPoolExecutor

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'AssertionError(' in repr(e) else 125)
import random
import torch


def forward(x):
    return -x, random.sample([True, True], 2)


def inputs():
    x = torch.tensor([1.0])
    return (x,)


def earlier_calls():
    (x,) = inputs()
    yield (x,)


def run(function):
    calls = earlier_calls()
    args = inputs()
    random.seed(0)
    for each in calls:
        function(*each)
    function(*args)
    return list(random.getstate()[1])


def apart(function):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function).result()


def in_eager():
    return pickle.dumps(run(forward))


if __name__ == "__main__":
    expected = pickle.loads(apart(in_eager))  # a call changes the program's state
    actual = run(torch.compile(forward, backend='eager'))
    assert actual == expected, f"{actual}, but eager gives {expected}"
