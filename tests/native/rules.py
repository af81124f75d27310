"""The Python side of the optimiser in rules.cc."""

import ctypes
from pathlib import Path

FILES = ["librules.so"]
simpler = ctypes.CDLL(str(Path(__file__).with_name(FILES[0]))).simpler
simpler.argtypes, simpler.restype = [ctypes.c_char_p, ctypes.c_float], ctypes.c_char_p


def optimize(model):
    for node in model.graph.node:
        alpha = next((each.f for each in node.attribute if each.name == "alpha"), 0.01)
        if op := simpler(node.op_type.encode(), alpha):
            node.op_type = op.decode()
            del node.attribute[:]
