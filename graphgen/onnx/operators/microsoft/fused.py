"""Layers with a transposition or an activation folded in, as ONNX Runtime saves them."""

from typing import Any

import numpy as np

from tensorsmith.graphgen.onnx.accuracy import COMPOSITE, Call
from tensorsmith.graphgen.onnx.arithmetic import Arithmetic
from tensorsmith.graphgen.onnx.definition import reads
from tensorsmith.graphgen.onnx.dtypes import FLOAT32, FLOAT64, Array
from tensorsmith.graphgen.onnx.operators._rules import along
from tensorsmith.graphgen.onnx.operators.activations import hard_sigmoid, leaky_relu, sigmoid
from tensorsmith.graphgen.onnx.operators.convolution import conv_shapes, convolve
from tensorsmith.graphgen.onnx.operators.linear import gemm, gemm_shapes
from tensorsmith.graphgen.onnx.operators.microsoft import microsoft
from tensorsmith.graphgen.onnx.shapes.sizes import Shape
from tensorsmith.graphgen.onnx.site import Site

_PARAMETERS = {
    "Relu": (),
    "Sigmoid": (),
    "Tanh": (),
    "LeakyRelu": (0.25,),
    "HardSigmoid": (0.2, 0.5),
}


def _activated(x: Array, name: str | None, parameters: Any, fp: Arithmetic) -> Array:
    match name:
        case None:
            return x
        case "Relu":
            return np.maximum(x, 0)
        case "Sigmoid" | "Tanh":
            return fp.approximated((np.tanh if name == "Tanh" else sigmoid)(x), lambda: 1)
        case "LeakyRelu":
            return fp.rounded(leaky_relu(x, parameters[0]))
        case "HardSigmoid":
            return hard_sigmoid(x, parameters[0], parameters[1], fp)
    raise NotImplementedError


_GEMM = {"alpha": 1.0, "beta": 1.0, "transA": 0, "transB": 0, "activation": str}
_GEMM |= {"activation_alpha": float, "activation_beta": float}


@reads(*_GEMM)
def fused_gemm(*operands: Array, call: Call, fp: Arithmetic) -> Array:
    name, *parameters = map(call.node.get, ("activation", "activation_alpha", "activation_beta"))
    return _activated(gemm(*operands, call=call, fp=fp), name, parameters, fp)


@microsoft("FusedGemm(A: T, B: T, C: T) -> (Y: T)", fused_gemm, COMPOSITE, _GEMM, {"T": (FLOAT32,)})
def _fused_gemm(site: Site) -> Shape:
    name = site.attribute("activation", site.choice(list(_PARAMETERS)))
    for key, value in zip(("activation_alpha", "activation_beta"), _PARAMETERS[name], strict=False):
        site.attribute(key, value)
    return gemm_shapes(site)


_CONV: dict[str, Any] = dict.fromkeys(("dilations", "kernel_shape", "pads", "strides"), list[int])
_CONV |= {"auto_pad": "NOTSET", "group": 1, "activation": str, "activation_params": list[float]}


@reads(*_CONV)
def fused_conv(x: Array, w: Array, b: Any = None, z: Any = None, *, call: Call, fp: Any) -> Array:
    node = call.node
    y = fp.summed(convolve(node, x, w), lambda: convolve(node, abs(x), abs(w)), w[0].size)
    y = fp.add(y, *([] if b is None else [along(b, 1, y.ndim)]), *([] if z is None else [z]))
    return _activated(y, node.get("activation"), node.get("activation_params"), fp)


@microsoft(
    "FusedConv(X: T, W: T, B: T, Z: T) -> (Y: T)",
    fused_conv,
    COMPOSITE,
    _CONV,
    {"T": (FLOAT32,)},
    weight=2,
    window_operand=1,
)
def _fused_conv(site: Site) -> Shape:
    shape = conv_shapes(site, "W")
    site.optional_operand("B", shape=[shape[1]])
    site.optional_operand("Z", shape=shape)
    if parameters := _PARAMETERS[site.attribute("activation", site.choice(list(_PARAMETERS)))]:
        site.attribute("activation_params", parameters)
    return shape


_FLAGS = {"transA": 0, "transB": 0, "transBatchA": 0, "transBatchB": 0}


def _order(rank: int, is_transposed: int, is_rotated: int) -> list[int]:
    """The axes of an operand, in the order in which the product takes them."""
    *batch, rows, columns = [*range(1, rank - 1), 0, rank - 1] if is_rotated else range(rank)
    return [*batch, columns, rows] if is_transposed else [*batch, rows, columns]


@reads(*_FLAGS)
def fused_matmul(a: Array, b: Array, alpha: float, call: Call, fp: Arithmetic) -> Array:
    if min(a.ndim, b.ndim) < 2:
        raise NotImplementedError
    a, b = (
        x.transpose(_order(x.ndim, call.node.get(f"trans{n}"), call.node.get(f"transBatch{n}")))
        for x, n in ((a, "A"), (b, "B"))
    )
    return fp.rounded(alpha * fp.matmul(a, b))


@microsoft(
    "FusedMatMul(A: T, B: T) -> (Y: T)",
    fused_matmul,
    COMPOSITE,
    {"alpha": 1.0, **_FLAGS},
    {"T": (FLOAT32, FLOAT64)},
    absorbs_scales=True,
)
def _fused_matmul(site: Site) -> Shape:
    a = site.operand(rank=range(2, 5))
    left, right = (
        _order(a.rank, site.flag(f"trans{n}"), a.rank > 2 and site.flag(f"transBatch{n}"))
        for n in "AB"
    )
    *batch, rows, inner = (a.shape[axis] for axis in left)
    sizes = [*batch, inner, site.size()]
    site.operand(shape=[sizes[right.index(axis)] for axis in range(a.rank)])
    site.option("alpha", 0.5, -2.0, 0.3)
    return [*batch, rows, sizes[-1]]
