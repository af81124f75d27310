"""The allowance of a compiler that declares that it computes a dtype as a narrower one."""

from functools import cache

import numpy as np

from tensorsmith.graphgen.onnx.allowance import Allowance, NodeContext
from tensorsmith.graphgen.onnx.dtypes import Array, DType, limits
from tensorsmith.graphgen.onnx.registry import structural
from tensorsmith.oracles.numeric.enclosure import Mask, union
from tensorsmith.oracles.numeric.masks import reached


@cache
def narrowed(wide: str, narrow: str) -> Allowance:
    lowest, highest = limits(np.dtype(narrow))

    def too_large(x: Array | None, dtype: DType | None) -> Mask:
        if x is None or dtype is None or dtype.name != wide:
            return None
        return union(np.asarray(np.isfinite(x) & ((x < lowest) | (x > highest))))

    def error(context: NodeContext) -> tuple[Array | None, ...]:
        """An operand that only says where, as a Slice's end does, is clamped and means the same."""
        call = context.call
        masks = list(map(too_large, call.operands, call.dtypes))
        if any(mask is not None for mask in masks):
            masks = [None if at in structural(call.node) else m for at, m in enumerate(masks)]
        read = reached(context.operator, call, masks, context.results)
        made = map(too_large, context.results, call.result_dtypes)
        return tuple(m if m is None else np.where(m, np.inf, 0) for m in map(union, read, made))

    return Allowance((), error, f"it computes {wide} as {narrow}", "its own declaration")
