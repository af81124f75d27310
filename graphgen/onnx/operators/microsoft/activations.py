"""The Gelu family."""

from typing import Any

import numpy as np

from tensorsmith.graphgen.onnx.accuracy import COMPOSITE
from tensorsmith.graphgen.onnx.arithmetic import Arithmetic
from tensorsmith.graphgen.onnx.dtypes import Array
from tensorsmith.graphgen.onnx.operators._rules import unary
from tensorsmith.graphgen.onnx.operators.activations import gelu, sigmoid
from tensorsmith.graphgen.onnx.operators.microsoft import microsoft
from tensorsmith.graphgen.onnx.shapes.sizes import Shape
from tensorsmith.graphgen.onnx.site import Site, from_rank

_GATED = COMPOSITE.but(single=True)


def _gelu(approximate: str) -> Any:
    def kernel(x: Array, bias: Any = None, *, fp: Arithmetic) -> Array:
        x = x if bias is None else fp.add(x, bias)
        return fp.approximated(gelu(x, approximate), lambda: np.abs(x))

    return kernel


def quick_gelu(x: Array, alpha: float, fp: Arithmetic) -> Array:
    return fp.approximated(x * sigmoid(alpha * x), lambda: np.abs(x))


@microsoft("BiasGelu(A: T, B: T) -> (C: T)", _gelu("none"), _GATED, weight=0.4)
@microsoft("FastGelu(X: T, bias: T) -> (Y: T)", _gelu("tanh"), _GATED, weight=0.4)
def _biased(site: Site) -> Shape:
    x = site.operand(rank=from_rank(1))
    if site.schema.has("B") or site.maybe("bias"):
        site.operand(shape=x.shape[-1:])
    return x.shape


microsoft("Gelu(X: T) -> (Y: T)", _gelu("none"), _GATED, weight=0.3)(unary())
microsoft("QuickGelu(X: T) -> (Y: T)", quick_gelu, _GATED, {"alpha": 1.702}, weight=0.3)(
    unary(alpha=(1.0, 0.5, -1.5))
)
