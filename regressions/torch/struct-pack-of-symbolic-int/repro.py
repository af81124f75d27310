# dynamo: pack, second call with dynamic=true
# RecursionError: maximum recursion depth exceeded while calling a Python object
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'maximum recursion depth exceeded while calling' in repr(e) else 125)
import struct
import torch


class Object:

    def __init__(self, b):
        self.b = b


def forward(object11):
    return (struct.pack("h", object11.b),)


def inputs():
    object11 = Object(2)
    return (object11,)


def earlier_calls():
    (object11,) = inputs()
    yield (object11,)


def run(function):
    calls = earlier_calls()
    args = inputs()
    for each in calls:
        function(*each)
    function(*args)


run(torch.compile(forward, backend='eager', dynamic=True))
