"""What ONNX Runtime's quantiser writes around a product or a softmax."""

from typing import Any

import numpy as np

from tensorsmith.graphgen.onnx.accuracy import COMPOSITE, Call, Masks, Reach
from tensorsmith.graphgen.onnx.arithmetic import Arithmetic
from tensorsmith.graphgen.onnx.dtypes import INT8, UINT8, Array, limits
from tensorsmith.graphgen.onnx.operators.microsoft import microsoft
from tensorsmith.graphgen.onnx.operators.quantisation import (
    REQUANTISED,
    WEIGHTS,
    ZERO_POINTS,
    dynamic_quantize,
    matmul_integer,
    near_a_step,
    random_scale,
    to_steps,
    zero_points,
)
from tensorsmith.graphgen.onnx.operators.ranking import softmax_along
from tensorsmith.graphgen.onnx.shapes.sizes import Shape
from tensorsmith.graphgen.onnx.site import Site, from_rank
from tensorsmith.graphgen.onnx.values import exactly


def dynamic_matmul(
    a: Array, b: Array, b_scale: Array, *_: Any, call: Call, fp: Arithmetic
) -> Array:
    steps, scale, zero = dynamic_quantize(a, fp)
    y = fp.divided(matmul_integer(steps, b, zero, call.operand(3)) * scale * b_scale)
    return y if call.operand(4) is None else fp.add(y, call.operand(4))


def _has_an_unsure_step(low: Call, high: Call) -> Masks:
    unsure = np.broadcast_to(near_a_step(low, high)[0], low.operands[0].shape)
    return unsure.any(-1, keepdims=True)


@microsoft(
    "DynamicQuantizeMatMul(A: float32, B: Q, b_scale: float32, b_zero_point: Q, bias: float32)"
    " -> (Y: float32)",
    dynamic_matmul,
    COMPOSITE.but(
        reach=Reach.EVERYWHERE,
        structural=(),
        steps=_has_an_unsure_step,
        undefined=lambda call: _has_an_unsure_step(call, call),
        either_way=True,
    ),
)
def _dynamic_matmul(site: Site) -> Shape:
    *rows, inner = site.operand(rank=range(2, 5)).shape
    columns = site.operand(shape=[inner, None], domain=WEIGHTS).shape[1]
    random_scale(site, "b_scale", each := site.choice(([], [columns])))
    if site.maybe("b_zero_point"):
        site.setting("b_zero_point", each, ZERO_POINTS)
    site.optional_operand("bias", shape=[columns])
    return [*rows, columns]


def qlinear_softmax(*operands: Any, axis: int, opset: int, call: Call, fp: Arithmetic) -> Array:
    x, x_scale, _, y_scale, y_zero = operands  # a zero point shifts a whole row
    real = x * x_scale if opset >= 13 else (x * x_scale).reshape(*x.shape[:axis], -1)
    y = softmax_along(real, axis if opset >= 13 else -1, fp).reshape(x.shape)
    return to_steps(y / y_scale, y_zero, call.result_dtypes[0], fp)


@microsoft(
    "QLinearSoftmax(X: Q, X_scale: float32, x_zero_point: Q, y_scale: float32, y_zero_point: Q)"
    " -> (Y: Q)",
    qlinear_softmax,
    REQUANTISED,
    {"axis": -1, "opset": int},
    {"Q": (UINT8, INT8)},
)
def _qlinear_softmax(site: Site) -> Shape:
    x = site.operand(rank=from_rank(1))
    site.attribute("opset", site.choice((11, 13, 13)))
    site.attribute("axis", site.either_end(site.choice(range(x.rank)), x.rank))
    random_scale(site, "X_scale", [])
    site.setting("x_zero_point", [], zero_points(site, x.dtype))
    site.setting("y_scale", [], exactly(site.choice((1 / 256, 1 / 256, 1 / 128))))
    site.setting("y_zero_point", [], exactly(limits(x.dtype)[0]))
    return x.shape
