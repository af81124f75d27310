"""A back end with ten planted faults. Beneath them it is the reference, so it has no others.

The variable FAULTS=a,b keeps only those; FAULTS=none removes them all.
"""

import ctypes
import os
import time

import scipy.special  # noqa: F401  (or its import would count against a test's time limit)

from tensorsmith.graphgen.onnx.reference.evaluate import evaluate
from tensorsmith.graphgen.onnx.registry import operators

operators()  # likewise

PASSES = ("FuseMulAdd",)


def attribute(node, name):
    return next((a for a in node.attribute if a.name == name), None)


def swapped_sub(node, producers):
    if node.op_type == "Sub":
        node.input[:] = reversed(list(node.input))


def floor_rounds_up(node, producers):
    if node.op_type == "Floor":
        node.op_type = "Ceil"


def max_is_min(node, producers):
    if node.op_type == "ReduceMax":
        node.op_type = "ReduceMin"


def softmax_ignores_axis(node, producers):
    if node.op_type == "Softmax" and (axis := attribute(node, "axis")):
        node.attribute.remove(axis)


def transpose_ignores_perm(node, producers):
    if node.op_type == "Transpose" and (perm := attribute(node, "perm")):
        node.attribute.remove(perm)


def fuse_mul_add(node, producers):
    if node.op_type == "Add" and "Mul" in producers:
        node.op_type = "Sub"


def wide_concat_fails(node, producers):
    if node.op_type == "Concat" and len(node.input) > 2:
        raise IndexError(f"operand {len(node.input)} of '{node.output[0]}' has no register")


def pad_fails(node, producers):
    if node.op_type == "Pad" and attribute(node, "mode"):
        raise AssertionError(f"Check failed: buffer of '{node.input[0]}' is not contiguous")


def gather_crashes(node, producers):
    if node.op_type == "Gather":
        ctypes.string_at(0)


def cumsum_hangs(node, producers):
    if node.op_type == "CumSum" and attribute(node, "reverse"):
        time.sleep(3600)


FAULTS = (
    *(swapped_sub, floor_rounds_up, max_is_min, softmax_ignores_axis, transpose_ignores_perm),
    *(fuse_mul_add, wide_concat_fails, pad_fails, gather_crashes, cumsum_hangs),
)


class Prepared:
    def __init__(self, model, disable=()):
        chosen = os.environ.get("FAULTS")
        faults = [f for f in FAULTS if not chosen or f.__name__ in chosen.split(",")]
        if "FuseMulAdd" in disable and fuse_mul_add in faults:
            faults.remove(fuse_mul_add)
        ops = {name: node.op_type for node in model.graph.node for name in node.output}
        for node in model.graph.node:
            for fault in faults:
                fault(node, [ops.get(name) for name in node.input])
        self.model = model

    def run(self, inputs):
        constants = {tensor.name for tensor in self.model.graph.initializer}
        names = [value.name for value in self.model.graph.input if value.name not in constants]
        return list(evaluate(self.model, dict(zip(names, inputs, strict=True))))


prepare = Prepared
