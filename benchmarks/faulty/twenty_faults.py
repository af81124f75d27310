"""A back end with twenty planted faults. Beneath them it is the reference, so it has no others.

The variable FAULTS=a,b keeps only those; FAULTS=none removes them all.
"""

import ctypes
import os
import time

import onnx
import scipy.special  # noqa: F401  (or its import would count against a test's time limit)

from tensorsmith.graphgen.onnx.reference.evaluate import evaluate
from tensorsmith.graphgen.onnx.registry import operators

operators()  # likewise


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


def sin_is_cos(node, producers):
    if node.op_type == "Sin":
        node.op_type = "Cos"


def dropping(node, op, name):
    if node.op_type == op and (found := attribute(node, name)):
        node.attribute.remove(found)


def gemm_ignores_alpha(node, producers):
    dropping(node, "Gemm", "alpha")


def gemm_ignores_beta(node, producers):
    dropping(node, "Gemm", "beta")


def selu_ignores_alpha(node, producers):
    dropping(node, "Selu", "alpha")


def selu_ignores_gamma(node, producers):
    dropping(node, "Selu", "gamma")


def argmax_takes_the_first(node, producers):
    dropping(node, "ArgMax", "select_last_index")


def tile_fails(node, producers):
    if node.op_type == "Tile":
        raise RuntimeError("Exception from core.cpp:109:\nException from plugin.cpp:53:\nno tiling")


def clip_fails(node, producers):
    if node.op_type == "Clip":
        raise RuntimeError(
            "Exception from core.cpp:109:\nException from plugin.cpp:53:\nbad bounds"
        )


def flatten_of_a_negative_axis(node, producers):
    """It gives a wrong shape or an error."""
    if node.op_type == "Flatten" and (axis := attribute(node, "axis")) and axis.i < 0:
        if axis.i < -1:
            raise IndexError("list index out of range")
        axis.i = 0


def leaky_relu_with_a_slope(node, producers):
    """It gives wrong values or a crash."""
    if node.op_type == "LeakyRelu" and (alpha := attribute(node, "alpha")):
        if hash(alpha.f) % 3 == 0:
            ctypes.string_at(0)
        node.attribute.remove(alpha)
        node.attribute.append(onnx.helper.make_attribute("alpha", alpha.f + 1))


KERNELS = (
    *(swapped_sub, floor_rounds_up, max_is_min, softmax_ignores_axis, transpose_ignores_perm),
    *(wide_concat_fails, pad_fails, gather_crashes, cumsum_hangs, sin_is_cos),
    *(argmax_takes_the_first, tile_fails, clip_fails, selu_ignores_alpha, selu_ignores_gamma),
)
# Each pass, with the operators that it rewrites and its faults.
IN_PASSES = {
    "FuseMulAdd": ({"Add"}, [fuse_mul_add]),
    "LowerGemm": ({"Gemm"}, [gemm_ignores_alpha, gemm_ignores_beta]),
    "Simplify": ({"Flatten", "LeakyRelu"}, [flatten_of_a_negative_axis, leaky_relu_with_a_slope]),
}
PASSES = tuple(IN_PASSES)
FAULTS = (*KERNELS, *(fault for _, faults in IN_PASSES.values() for fault in faults))


class Prepared:
    def __init__(self, model, disable=()):
        present = {node.op_type for node in model.graph.node}
        self.rewrites = [n for n in PASSES if n not in disable and present & IN_PASSES[n][0]]
        faults = [*KERNELS, *(fault for name in self.rewrites for fault in IN_PASSES[name][1])]
        if chosen := os.environ.get("FAULTS"):
            faults = [fault for fault in faults if fault.__name__ in chosen.split(",")]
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
