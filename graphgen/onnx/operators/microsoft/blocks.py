"""Weights of a few bits, with a scale for each block."""

from typing import Any

import numpy as np

from tensorsmith.graphgen.onnx.accuracy import COMPOSITE, Call
from tensorsmith.graphgen.onnx.arithmetic import Arithmetic
from tensorsmith.graphgen.onnx.definition import reads
from tensorsmith.graphgen.onnx.dtypes import (
    FLOAT16,
    FLOAT32,
    INT4,
    INT32,
    INT64,
    UINT4,
    UINT8,
    Array,
)
from tensorsmith.graphgen.onnx.operators.microsoft import microsoft
from tensorsmith.graphgen.onnx.operators.quantisation import scales_between
from tensorsmith.graphgen.onnx.shapes.sizes import Shape, ceil_div
from tensorsmith.graphgen.onnx.site import Site, replaced
from tensorsmith.graphgen.onnx.values import between

_BYTES = between(0, 255)
_BLOCKED = COMPOSITE.but(structural=())


def _unpacked(packed: Array, bits: int, count: int) -> Array:
    """The first codes along the last axis. The lowest bits of a byte come first."""
    codes = (packed.astype(UINT8)[..., None] >> np.arange(0, 8, bits, dtype=UINT8)) & (2**bits - 1)
    return codes.reshape(*packed.shape[:-1], -1)[..., :count] + 0 * packed[..., :1]


def _dequantised(codes: Array, zeros: Any, scales: Array, size: int, axis: int) -> Array:
    zeros, scales = (
        np.broadcast_to(x, scales.shape).repeat(size, axis).take(range(codes.shape[axis]), axis)
        for x in (1.0 * zeros, scales)
    )
    return np.asarray((codes - zeros) * scales)


_MATRIX = {"K": int, "N": int, "bits": 4, "block_size": int, "accuracy_level": 0}


@reads(*_MATRIX)
def matmul_nbits(a: Array, b: Array, scales: Array, *_: Any, call: Call, fp: Arithmetic) -> Array:
    inner, columns, bits, size, level = map(call.node.get, _MATRIX)
    if level > 1:
        raise NotImplementedError  # it allows `a` to be rounded, in a way that it does not state
    scales, zeros, bias = scales.reshape(columns, -1), call.operand(3), call.operand(5)
    zeros = np.array(2 ** (bits - 1)) if zeros is None else zeros.reshape(columns, -1)
    if zeros.ndim and call.dtypes[3] == UINT8:
        zeros = _unpacked(zeros, bits, scales.shape[1])
    codes = _unpacked(b.reshape(columns, -1), bits, inner)
    # The zero points may be taken out of the sum, so each term is as large as its two parts.
    y = fp.summed(
        a @ _dequantised(codes, zeros, scales, size, 1).T,
        lambda: np.abs(a) @ _dequantised(codes, -np.abs(1.0 * zeros), np.abs(scales), size, 1).T,
        inner + 2,
    )
    return y if bias is None else fp.add(y, bias)


@microsoft(
    "MatMulNBits(A: T, B: uint8, scales: T, zero_points: Z, _, bias: T) -> (Y: T)",
    matmul_nbits,
    _BLOCKED,
    _MATRIX,
    {"Z": (UINT8, FLOAT32, FLOAT16)},
    weight=2,
    absorbs_scales=True,
)
def _matmul_nbits(site: Site) -> Shape:
    if site.chance(0.6):
        a = site.operand(rank=range(1, 5))
    else:  # several blocks
        a = site.operand(shape=[site.size(1, 9), site.size(17, 160)])
    inner, columns = site.attribute("K", a.shape[-1]), site.attribute("N", site.size())
    bits = site.attribute("bits", site.choice((2, 4, 4, 4, 8)))
    size = site.attribute("block_size", site.choice((16, 16, 32, 64, 128)))
    blocks = ceil_div(inner, size)
    site.setting("B", [columns, blocks, size * bits // 8], _BYTES)
    site.setting("scales", [columns, blocks], scales_between(0.005, 0.2))
    if site.maybe("zero_points"):
        if site.chance(0.7):
            site.setting("zero_points", [columns, ceil_div(blocks * bits, 8)], _BYTES, UINT8)
        else:
            site.setting("zero_points", [columns, blocks], between(0, 2**bits - 1), a.dtype)
    site.optional_operand("bias", shape=[columns])
    site.option("accuracy_level", 0, 1)
    return [*a.shape[:-1], columns]


_TABLE = {"bits": 4, "block_size": 128, "gather_axis": 0, "quantize_axis": 1}


@reads(*_TABLE)
def gather_block_quantized(
    codes: Array, indices: Array, scales: Array, zeros: Any = None, *, call: Call, fp: Arithmetic
) -> Array:
    bits, size, gathered, blocked = map(call.node.get, _TABLE)
    if call.dtypes[0] == UINT8:
        codes = _unpacked(codes, bits, codes.shape[-1] * 8 // bits)
        zeros = 2 ** (bits - 1) if zeros is None else _unpacked(zeros, bits, scales.shape[-1])
    elif call.dtypes[0] not in (INT4, UINT4):
        raise NotImplementedError
    table = _dequantised(codes, 0 if zeros is None else zeros, scales, size, blocked)
    return fp.rounded(table.take(indices, gathered))


@microsoft(
    "GatherBlockQuantized(data: Q, indices: I, scales: T, zero_points: Q) -> (output: T)",
    gather_block_quantized,
    _BLOCKED.but(structural=(1,)),
    _TABLE,
    {"Q": (UINT8, INT4, UINT4), "I": (INT32, INT64)},
    weight=0.5,
)
def _gather_block_quantized(site: Site) -> Shape:
    dtype = site.choice((UINT8, *[INT4, UINT4] * (site.opset >= 21)))
    shape = [site.size(1, 5) for _ in range(site.choice((2, 2, 3)))]
    gathered, blocked, per_byte = 0, len(shape) - 1, 1
    if dtype == UINT8:
        per_byte = 8 // site.attribute("bits", site.choice((2, 4, 8)))
        site.attribute("quantize_axis", blocked)
    else:
        gathered, blocked = (
            site.axis(len(shape), name) for name in ("gather_axis", "quantize_axis")
        )
    size = site.attribute("block_size", site.choice((16, 16, 32)))
    shape[blocked] = per_byte * site.size(1, 48 // per_byte)
    blocks, codes = ceil_div(shape[blocked], size), between(-8, 255)
    site.setting("data", replaced(shape, blocked, shape[blocked] // per_byte), codes, dtype)
    sizes = [site.size(1, 3) for _ in range(site.choice((1, 1, 2)))]
    site.operand(shape=sizes, domain=site.indices(shape[gathered]))
    site.setting("scales", replaced(shape, blocked, blocks), scales_between(0.02, 0.5))
    if site.maybe("zero_points"):
        site.setting("zero_points", replaced(shape, blocked, ceil_div(blocks, per_byte)), codes)
    return replaced(shape, gathered, *sizes)
