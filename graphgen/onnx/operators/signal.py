"""Fourier transforms, and their windows."""

from typing import Any

import numpy as np

from tensorsmith.graphgen.onnx.accuracy import COMPOSITE, INLINED, Accuracy, Call, Reach
from tensorsmith.graphgen.onnx.arithmetic import Arithmetic
from tensorsmith.graphgen.onnx.definition import define, operator, reads
from tensorsmith.graphgen.onnx.dtypes import FLOAT32, FLOATS, Array, to_code
from tensorsmith.graphgen.onnx.shapes.sizes import Shape
from tensorsmith.graphgen.onnx.site import Site, replaced
from tensorsmith.graphgen.onnx.values import exactly

_SPECTRAL = COMPOSITE.but(single=True)


def _transformed(x: Array, length: int, axis: int, inverse: bool, fp: Arithmetic) -> Array:
    """The last axis holds a real number, or the two parts of a complex one."""
    signal = x[..., 0] + (1j * x[..., 1] if x.shape[-1] == 2 else 0)
    y = (np.fft.ifft if inverse else np.fft.fft)(signal, length, axis)
    total = np.abs(signal).sum(axis, keepdims=True)[..., None]
    # Each term has a rounded angle, and the error of an angle grows with the length.
    error = (16 + 2 * length) * total / (length if inverse else 1)
    # Bluestein's algorithm sums a convolution of up to four times the length on the way.
    return fp.disturb(np.stack([y.real, y.imag], -1), lambda: error, lambda: 4 * length * total)


@reads("axis", "inverse", "onesided")
def dft(x: Array, length: Any = None, axis: Any = None, *, call: Call, fp: Arithmetic) -> Array:
    inverse, onesided = call.node.get("inverse"), call.node.get("onesided")
    if inverse and onesided:
        raise NotImplementedError
    axis = int(call.node.get("axis", -2 if axis is None else axis)) % x.ndim
    length = x.shape[axis] if length is None else int(length)
    y = _transformed(x, length, axis, inverse, fp)
    return y.take(range(length // 2 + 1), axis) if onesided else y


def _signal(site: Site, rank: int) -> Shape:
    """Few tensors end in an axis of 1 or 2, so it is mostly a new one."""
    return site.operand(shape=[*[None] * (rank - 1), site.choice((1, 1, 2))]).shape


@operator("DFT", dft, _SPECTRAL, weight=0.6)
def _dft(site: Site) -> Shape:
    shape = _signal(site, site.choice((3, 3, 4)))
    axis = 1 if "axis" in site.schema.attributes else len(shape) - 2
    if site.maybe("dft_length"):
        site.integers("dft_length", length := site.size())
    if site.maybe("axis", 0.6):
        axis = site.choice(range(1, len(shape) - 1))
        site.integers("axis", site.either_end(axis, len(shape)))
    length = length if site.operands[1:2] and site.operands[1] else shape[axis]
    if not site.flag("inverse") and shape[-1] == 1 and site.flag("onesided"):
        length = length // 2 + 1
    return [*replaced(shape, axis, length)[:-1], 2]


def stft(
    x: Array, step: Array, window: Any = None, length: Any = None, *, onesided: int, fp: Arithmetic
) -> Array:
    if window is None and length is None:
        raise NotImplementedError
    size = int(length) if window is None else len(window)
    frames = x[:, np.arange(0, x.shape[1] - size + 1, int(step))[:, None] + np.arange(size)]
    y = _transformed(frames if window is None else frames * window[:, None], size, 2, False, fp)
    return y[:, :, : size // 2 + 1] if onesided else y


@operator("STFT", stft, _SPECTRAL, weight=0.5)
def _stft(site: Site) -> Shape:
    batch, length, parts = _signal(site, 3)
    size, step = site.size(1, length), site.size(1, 4)
    site.integers("frame_step", step)
    if not site.optional_operand("window", shape=[size]) or site.maybe("frame_length"):
        site.integers("frame_length", size)
    onesided = site.attribute("onesided", int(parts == 1 and site.chance(0.6)))
    return [batch, (length - size) // step + 1, size // 2 + 1 if onesided else size, 2]


def _float_result(site: Site) -> None:
    if (dtype := site.result_dtype(FLOATS)) != FLOAT32 or site.chance(0.3):
        site.attribute("output_datatype", to_code(dtype))


def _window(site: Site) -> Shape:
    site.integers("size", size := site.size(2))
    site.flag("periodic")
    site.option("alpha", 0.5, 0.6)
    site.option("beta", 0.5, 0.3)
    _float_result(site)
    return [size]


for _name in ("HannWindow", "HammingWindow", "BlackmanWindow"):
    define(_name, _window, None, INLINED, weight=0.2)


def _is_near_a_bin(call: Call) -> bool:
    """The edges of the filters are rounded down to whole bins."""
    count, length, rate, low, high = map(float, call.operands)
    low, high = (2595 * np.log10(1 + hertz / 700) for hertz in (low, high))
    mels = low + np.arange(count + 2) * (high - low) / (count + 2)
    bins = (length + 1) * 700 * (10 ** (mels / 2595) - 1) / rate
    return bool(np.any((np.abs(bins - np.rint(bins)) < 1e-3) & (bins > 0)))


_MEL = Accuracy(
    reach=Reach.EVERYWHERE, single=True, undefined=_is_near_a_bin, structural=(0, 1, 2, 3, 4)
)


@operator("MelWeightMatrix", None, _MEL, weight=0.2)
def _mel_weight_matrix(site: Site) -> Shape:
    count, length, rate = site.size(1, 8), site.size(8, 64), site.choice((8000, 16000))
    for name, value in (("num_mel_bins", count), ("dft_length", length), ("sample_rate", rate)):
        site.integers(name, value)
    site.setting("lower_edge_hertz", [], exactly(site.choice((0, 20, 125))), FLOAT32)
    site.setting("upper_edge_hertz", [], exactly(site.choice((2000, 3800))), FLOAT32)
    _float_result(site)
    return [length // 2 + 1, count]
