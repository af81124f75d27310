"""Fourier transforms and their windows."""

from __future__ import annotations

import math

from tensorsmith.backends.torch.translation.kernel_names import Tensor, torch
from tensorsmith.backends.torch.translation.node import OnnxNode
from tensorsmith.backends.torch.translation.rules import helper, kernel, rule

# The weights of cos(0), cos(t) and cos(2t).
WINDOWS = {
    "BlackmanWindow": [0.42, -0.5, 0.08],
    "HammingWindow": [25 / 46, -21 / 46],
    "HannWindow": [0.5, -0.5],
}


@rule(*WINDOWS)
def window_function(node: OnnxNode) -> str:
    periodic, dtype = bool(node.attributes["periodic"]), node.result.dtype
    size = node[0].as_scalar()
    return f"cosine_sum({size}, {WINDOWS[node.op_type]}, {periodic}).to(torch.{dtype})"


@helper
def cosine_sum(size: int, weights: list[float], periodic: bool) -> Tensor:
    period = size if periodic else size - 1
    angles = torch.arange(size, dtype=torch.float64) * 2 * math.pi / period
    return sum(weight * torch.cos(k * angles) for k, weight in enumerate(weights))


@helper
def as_numbers(x: Tensor) -> Tensor:
    return x[..., 0] if x.shape[-1] == 1 else torch.complex(x[..., 0], x[..., 1])


@kernel("DFT", widened=True)
def fourier(
    x: Tensor, length: int | None = None, axis: int = -2, *, inverse: int = 0, onesided: int = 0
) -> Tensor:
    signal, axis = as_numbers(x), axis % x.ndim
    if inverse and onesided:
        return torch.fft.irfft(signal, length, axis)[..., None]
    function = torch.fft.ifft if inverse else torch.fft.rfft if onesided else torch.fft.fft
    return torch.view_as_real(function(signal, length, axis).resolve_conj())


@kernel("STFT", widened=True)
def short_time_fourier(
    x: Tensor,
    step: int,
    window: Tensor | None = None,
    length: int | None = None,
    *,
    onesided: int = 1,
) -> Tensor:
    if length is None:
        length = x.shape[1] if window is None else window.shape[0]
    frames = as_numbers(x).unfold(1, length, step)
    frames = frames if window is None else frames * window
    return torch.view_as_real((torch.fft.rfft if onesided else torch.fft.fft)(frames))
