# dynamo: requires_grad_, args, second call, global
# gradient of args[0][0] is 0, expected -1; allowed -1.00000048 to -0.999999523; 1 of 1 elements wrong
# Exits 1 while the bug is there, and 0 once it is fixed.
import multiprocessing
import pickle
import sys
from concurrent.futures import ProcessPoolExecutor

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'AssertionError(' in repr(e) else 125)
import torch


class Failure(LookupError):
    pass


def forward(x):
    value = Failure(items).args
    return (-x,)


def inputs():
    x = torch.tensor([1.0]).requires_grad_()
    return (x,)


def earlier_calls():
    global items
    (x,) = inputs()
    items = x
    yield (x,)


def run(function):
    calls = earlier_calls()
    args = inputs()
    for each in calls:
        function(*each)
    output = function(*args)
    outputs = [output[0]]
    weights = [(torch.arange(y.numel()) % 3 + 1).reshape(y.shape).to(y) for y in outputs]
    (gradient,) = torch.autograd.grad(outputs, [args[0]], weights, materialize_grads=True)
    return gradient


def apart(function):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function).result()


def in_eager():
    return pickle.dumps(run(forward))


if __name__ == "__main__":
    expected = pickle.loads(apart(in_eager))  # a call changes the program's state
    actual = run(torch.compile(forward, backend='eager'))
    torch.testing.assert_close(actual, expected)
