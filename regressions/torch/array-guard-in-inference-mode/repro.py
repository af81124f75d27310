# dynamo: where, shape, inference_mode, array, with, second call
# AssertionError: Guard failed on the same frame it was created. This is a bug - please create an issue.Guard fail reason: 0/0: tensor '___from_numpy(G['array1'])' dispatch key set mismatch. expected ...
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'Guard failed on the same frame' in repr(e) else 125)
import numpy as np
import torch


array1 = np.array([2])


def forward():
    array6 = np.where(0 == array1.shape[0], 0, 6)
    return (0,)


def inputs():
    return ()


def earlier_calls():
    with torch.inference_mode():
        yield ()


def run(function):
    calls = earlier_calls()
    args = inputs()
    for each in calls:
        function(*each)
    function(*args)


run(torch.compile(forward, backend='eager'))
