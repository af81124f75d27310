"""Making, on purpose, the errors that a correct compiler may make in one operator."""

import math
import random

import torch

from ..bias import Bias, bias_of
from .accuracy import POLYNOMIAL, SCATTERING, ErrorClass, accumulates, accuracy_of
from .calls import AtenCall, is_inexact, widen

SINGLE = 2.0**-24  # float32's unit roundoff. Narrower floats are computed in float32.
WIDE_SHARE = 0.75  # of the operators in a run, those that are computed in float64
SUMS = {"add", "sub", "rsub"}


def roundoff(dtype: torch.dtype) -> float:
    """The largest relative error of one correct rounding."""
    return float(torch.finfo(dtype).eps) / 2


def is_whole(tensor: torch.Tensor) -> torch.Tensor:
    tensor = widen(tensor)
    if tensor.is_complex():
        return is_whole(tensor.real) & is_whole(tensor.imag)
    return tensor == tensor.round() if tensor.is_floating_point() else torch.ones_like(tensor) > 0


def has_whole_scalars(call: AtenCall) -> bool:
    return all(value.real % 1 == 0 and value.imag % 1 == 0 for value in call.scalars)


class AtenNoise:
    """The errors of one run. `least_roundoff` is that of a precision which the SPEC allows."""

    def __init__(self, sample: int, least_roundoff: float = 0.0) -> None:
        self.bias = bias_of(sample)
        self.least_roundoff = least_roundoff
        self.random = random.Random(sample)
        self.generator = torch.Generator("cpu").manual_seed(sample)
        self.has_acted = False

    def disturb(self, call: AtenCall) -> None:
        """Overwrite the inexact results of a call that has run."""
        if not any(is_inexact(result) and result.numel() for result in call.results):
            return
        accuracy = accuracy_of(call)
        if accuracy is ErrorClass.EXACT:
            self._disturb_conversion(call)
        elif not _is_exact_on_whole_numbers(call):
            self._disturb_arithmetic(call, accuracy)

    def _disturb_conversion(self, call: AtenCall) -> None:
        """A compiler may skip the rounding of a scalar or of an operand to the result's dtype."""
        result = call.results[0]
        if not call.scalars and all(t.dtype == result.dtype for t in call.operands):
            return
        for result, exact in zip(call.results, call.rerun(call.operands) or (), strict=False):
            if is_inexact(result):
                value = widen(result)
                rounded = (value != exact) & value.isfinite()
                if rounded.any():
                    error = 2 * self._roundoff(result) * value.abs() + _underflow(result, exact)
                    self._write(result, value, error * rounded)

    def _disturb_arithmetic(self, call: AtenCall, accuracy: ErrorClass) -> None:
        unit = max(self._roundoff(t) for t in call.results if is_inexact(t))
        if "backward" in call.name:  # some kernels hold a constant, such as 1/6, as a float32
            unit = max(unit, SINGLE)
        in_result = call.name in SCATTERING or accumulates(call)
        inner = unit if in_result else max(min(unit, SINGLE), self.least_roundoff)
        longest = max([1, *(size for t in (*call.operands, *call.results) for size in t.shape)])
        values = None
        if self.random.random() < WIDE_SHARE:
            operands = call.operands
            if accuracy in (ErrorClass.ACCUMULATING, ErrorClass.NORMWISE):
                # Rounding a partial result is much like rounding its terms, so cancellation shows.
                terms = max(longest, *(_terms(call, result) for result in call.results))
                operands = [self._moved(t, 2 * unit + math.sqrt(terms) * inner) for t in operands]
            values = call.rerun(operands)
        for result, value in zip(call.results, values or call.results, strict=True):
            if not (is_inexact(result) and result.numel()):
                continue
            value = widen(value)
            size = value.abs().nan_to_num(0, 0, 0)
            error = 2 * self._roundoff(result) * size + _underflow(result, value)
            if call.name in SUMS:  # a compiler may have rounded an operand for only one of its uses
                error = error + unit * _operand_sizes(call, size)
            elif accuracy is ErrorClass.ROUNDED:
                error = error + (0 if call.name == "mul" else 3 * inner * size)
            elif accuracy is ErrorClass.APPROXIMATED:
                error = error + 8 * inner * (size + _floor(call, size))
            else:
                # Errors of one sign grow with the number of terms, not with its root.
                # A scatter adds them in turn, so its partial sums average half the result.
                share = 1 / 2 if in_result else 1 / 4
                error = error + inner * (2 + _terms(call, result) * share) * size
                error = error + 4 * inner * ("log" in call.name and "backward" not in call.name)
                if accuracy is ErrorClass.NORMWISE:
                    error = error + inner * (4 + math.sqrt(longest)) * size.max()
                if "sample" in call.name:  # coordinates are rounded
                    error = error + inner * longest * _largest(call.operands[0])
            self._write(result, value, error)

    def _roundoff(self, tensor: torch.Tensor) -> float:
        return max(roundoff(tensor.dtype), self.least_roundoff)

    def _moved(self, operand: torch.Tensor, share: float) -> torch.Tensor:
        if not is_inexact(operand):
            return operand
        value = widen(operand)
        return value + share * value.abs().nan_to_num(0, 0, 0) * self._directions(value)

    def _write(self, result: torch.Tensor, value: torch.Tensor, error: torch.Tensor) -> None:
        if 0 not in result.stride() or result.is_contiguous():
            result.copy_(value + error.nan_to_num(0, 0, 0) * self._directions(value))
            self.has_acted = True

    def _directions(self, value: torch.Tensor) -> torch.Tensor:
        """Of a size from a half to one: never small, and never twice the same."""
        if value.is_complex():
            return torch.complex(self._directions(value.real), self._directions(value.imag))
        draws = torch.rand(value.shape, generator=self.generator, dtype=value.dtype, device="cpu")
        draws = draws.to(value.device) - 0.5
        if (signs := self.bias.toward(value)) is None:
            signs = self.random.random() - 0.5 if self.bias is Bias.BY_STEP else draws
        return (draws.abs() + 0.5).copysign(signs)


def _terms(call: AtenCall, result: torch.Tensor) -> float:
    """How many elements of the largest operand there are to each of the result's."""
    if "dim" in call.named and call.name.startswith("cum") and result.dim():
        return float(result.shape[call.named["dim"]])
    return float(max([1, *(t.numel() for t in call.operands)]) / max(result.numel(), 1))


def _largest(tensor: torch.Tensor) -> float:
    return float(widen(tensor).abs().nan_to_num(0, 0, 0).max()) if tensor.numel() else 0.0


def _sizes(call: AtenCall) -> list[torch.Tensor]:
    return [widen(t).abs().nan_to_num(0, 0, 0) for t in call.operands if t.dtype != torch.bool]


def _operand_sizes(call: AtenCall, like: torch.Tensor) -> torch.Tensor:
    sizes = [size for size in _sizes(call) if size.dim() <= like.dim()]
    if "_foreach_" in call.func.name():
        return like
    return sum(sizes, torch.zeros_like(like))


def _floor(call: AtenCall, size: torch.Tensor) -> torch.Tensor:
    """The size of the steps inside an element-wise formula, which may cancel."""
    sizes = _sizes(call)
    if call.name in ("exp", "exp2", "pow", "sinh", "cosh"):  # the argument is rounded
        return size * size.log().abs().nan_to_num(0, 0, 0) / 4
    if call.name in ("addcmul", "addcdiv") and sizes:  # the other term is the result less this one
        return sizes[0] + size
    if call.name == "lerp":
        weight = sum(map(abs, call.scalars)) + sum(sizes[2:])
        return (sizes[0] + sizes[1]) * (1 + weight)
    if "backward" in call.name and sizes:
        return sizes[0] * sum(sizes[1:], torch.ones_like(size))
    if call.name in ("sigmoid", "tanh", "erf", "erfc", "atan", "atan2", "log", "log2", "log10"):
        return torch.ones_like(size)
    return sum(sizes, torch.ones_like(size))


def _underflow(result: torch.Tensor, exact: torch.Tensor) -> torch.Tensor:
    """A subnormal float32 may be flushed to zero. Narrower formats keep theirs."""
    info = torch.finfo(result.dtype)
    step = info.tiny if info.tiny < 2.0**-100 else info.tiny * info.eps
    size = exact.abs()
    return ((size > 0) & (size < info.tiny)).double() * step


def _is_exact_on_whole_numbers(call: AtenCall) -> bool:
    divides = call.named.get("scale_grad_by_freq")
    if call.name not in POLYNOMIAL or divides or not has_whole_scalars(call):
        return False
    floats = [t for t in call.operands if is_inexact(t)]
    if not all(is_whole(t).all() for t in floats):
        return False
    limit = min(1 / roundoff(t.dtype) for t in call.results if is_inexact(t))
    sizes = [widen(t).abs().to(widen(t).dtype) if is_inexact(t) else t for t in call.operands]
    totals = call.rerun(sizes)
    if totals is None:
        return False
    return all(_largest(t.to(torch.complex128)) <= limit for t in (*totals, *call.results, *sizes))
