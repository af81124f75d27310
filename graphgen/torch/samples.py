"""Arguments in the image of one of OpInfo's samples, with other sizes, dtypes and values."""

import math
from typing import Any

import torch

from .builder import ScopedTensor
from .errors import RejectStatement
from .operands import Bounds, Operands
from .opinfo import OpInfoEntry
from .profile import FLOATS
from .spelling import Code, literal

LONGEST_LITERAL = 100  # elements
Call = tuple[list[Any], dict[str, Any]]


def leading_tensor(sample: Any) -> Any:
    first = sample.input
    first = first[0] if isinstance(first, list | tuple) and first else first
    return first if isinstance(first, torch.Tensor) else None


class Imitation:
    """The more `freedom`, the less of the sample is kept, and the likelier the call is invalid.

    At 0 it keeps the values, at 1 their shapes and ranges, and at 2 only which sizes are equal.
    """

    def __init__(
        self, b: Operands, entry: OpInfoEntry, sample: Any, x: ScopedTensor | None, freedom: int
    ):
        self.b, self.entry, self.sample, self.x, self.freedom = b, entry, sample, x, freedom
        self.lead = leading_tensor(sample)
        self.dtype = x.dtype if x else b.dtype(entry.dtypes)
        self.used: list[str] = []
        self.resized: dict[int, int] = {}
        self.shape: list[int] = [] if self.lead is None else list(self.lead.shape)
        if freedom == 2 and self.lead is not None:
            if x or entry.is_elementwise:
                self.shape = x.shape if x else b.shape()
            else:
                drawn = dict(zip(self.shape, b.shape(len(self.shape)), strict=True))
                self.shape = [drawn[size] if size > 1 else size for size in self.shape]
            self.resized = dict(zip(self.lead.shape, self.shape, strict=False))
            self.resized = {old: new for old, new in self.resized.items() if old > 1}

    def call(self) -> Call:
        args = [self.argument(each) for each in (self.sample.input, *self.sample.args)]
        named = {
            k: v for k, v in self.sample.kwargs.items() if k not in ("device", "requires_grad")
        }
        return args, {key: self.argument(v, key) for key, v in named.items() if v is not None}

    def argument(self, given: Any, key: str = "") -> Any:
        b = self.b
        if isinstance(given, torch.Tensor):
            self.used.append(self.tensor(given))
            return self.used[-1]
        if isinstance(given, list | tuple):
            items = [self.argument(each, key) for each in given]
            return items if isinstance(given, list) else tuple(items)
        if isinstance(given, torch.dtype):
            is_own = given == self.entry.dtypes[0] and b.chance(0.7)
            return self.dtype if is_own else b.any_dtype() if self.freedom else given
        if self.freedom < 2 or not isinstance(given, int | float):
            return given
        if isinstance(given, bool):
            return given != b.chance(0.2)
        if isinstance(given, float):
            is_kept = b.chance(0.6) and (self.dtype in FLOATS or key == "p")
            return float(f"{given:.4g}") if is_kept else b.scalar(self.dtype)
        if given in self.resized and "dim" not in key and b.chance(0.85 if given > 3 else 0.4):
            return b.sizes([self.resized[given]])[0]
        return given + b.one_of(-1, 1, 2) if b.chance(0.12) else given

    def tensor(self, given: Any) -> ScopedTensor | Code:
        b, is_data = self.b, given.dtype == self.entry.dtypes[0]
        if given.layout != torch.strided:
            raise RejectStatement("sparse")
        if given is self.lead and self.x:
            return self.x
        dtype = self.dtype if is_data else given.dtype
        if not self.freedom:
            if given.numel() > LONGEST_LITERAL or not given.numel():
                raise RejectStatement("no literal")
            needs_grad = b.profile.grad and dtype in FLOATS
            return b.input(literal(given, dtype) + ".requires_grad_()" * needs_grad)
        shape = [self.resized.get(size, size) for size in given.shape]
        is_like_lead = self.lead is not None and given.shape == self.lead.shape
        shape = self.shape if is_like_lead else shape
        if dtype == torch.bool or not given.numel():
            return b.like(shape, dtype)
        if not is_data and dtype in (torch.int64, torch.int32):
            return self._indices(given, shape)
        if given is not self.lead and given.numel() > 4 and _is_sorted(given):
            return b.let(f"{b.like(shape, dtype)}.sort(stable=True, dim=-1).values")
        if self.freedom == 1 or (given.numel() > 3 and _bounds(given)[0] >= 0 and b.chance(0.7)):
            return b.new(shape, dtype, _bounds(given))
        return b.like(shape, b.dtype() if self.used and b.chance(0.1) else dtype, self.used)

    def _indices(self, given: Any, shape: list[int]) -> ScopedTensor:
        low, high = int(given.min()), int(given.max())
        fitting = [size for size in self.resized if size > high]
        size = self.resized[min(fitting)] if fitting else high + 1
        is_distinct = given.unique().numel() == given.numel() and self.b.chance(0.7)
        is_distinct &= math.prod(shape) <= size
        return self.b.index(shape, size, is_distinct, low=min(low, 0))


def _bounds(given: Any) -> Bounds:
    finite = given.real.double().nan_to_num(0, 0, 0)
    low, high = finite.min().item(), finite.max().item()
    return math.ceil(low * 10) / 10, max(math.ceil(low * 10), math.floor(high * 10)) / 10


def _is_sorted(given: Any) -> bool:
    return given.size(-1) > 3 and not given.is_complex() and bool((given.diff() > 0).all())
