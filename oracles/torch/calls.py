"""One call of an ATen operator, as a dispatch mode sees it."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import torch
from torch.utils._pytree import tree_leaves

from .memory import is_dense

# Batch normalisation updates these, though its schema does not say so.
RUNNING_STATISTICS = ("running_mean", "running_var")
# What a kernel raises for operands that it does not take.
KERNEL_ERRORS = (RuntimeError, TypeError, ValueError, IndexError, AssertionError)


def is_inexact(tensor: torch.Tensor) -> bool:
    return bool(tensor.is_floating_point() or tensor.is_complex())


def wide_dtype(dtype: torch.dtype) -> torch.dtype:
    if dtype.is_complex:
        return torch.complex128
    return torch.float64 if dtype.is_floating_point else dtype


def widen(tensor: torch.Tensor) -> torch.Tensor:
    return tensor.to(wide_dtype(tensor.dtype))


@cache
def family_name(func: Any) -> str:
    """One name for an operator's in-place, `_foreach` and private forms."""
    return str(func.name().partition("::")[2].partition(".")[0].strip("_")).removeprefix("foreach_")


class AtenCall:
    """`operands` are the dense tensors that it reads, as they were before it ran."""

    def __init__(self, func: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> None:
        self.func, self.args, self.kwargs = func, args, kwargs
        self.name = family_name(func)
        parameters = func._schema.arguments if hasattr(func, "_schema") else []
        self.named = dict(zip((p.name for p in parameters), args, strict=False)) | kwargs
        self.has_dtype = any(p.name == "dtype" and p.kwarg_only for p in parameters)
        written = [p.name for p in parameters if p.alias_info and p.alias_info.is_write]
        if self.named.get("training") and "backward" not in self.name:
            written += [name for name in RUNNING_STATISTICS if name not in written]
        self.written = _dense([self.named.get(name) for name in written])
        self.outs = {p.name for p in parameters if p.is_out}
        read = tree_leaves([args, [v for key, v in kwargs.items() if key not in self.outs]])
        self.scalars = [value for value in read if isinstance(value, float | complex)]
        self.originals = _dense(read)
        self.operands = [t.clone() for t in self.originals] if self.written else self.originals
        self.returned: Any = None
        self.results: list[torch.Tensor] = []  # those returned, then the others that it wrote

    def run(self) -> Any:
        self.returned = self.func(*self.args, **self.kwargs)
        self.results = _results(self.returned, self.written)
        return self.returned

    def has_tag(self, tag: torch.Tag) -> bool:
        return tag in getattr(self.func, "tags", ())

    def rerun(self, operands: Sequence[torch.Tensor]) -> list[torch.Tensor] | None:
        """Its results for other operands, in double precision. None if the kernel refuses them.

        Nothing that the program can see is written.
        """
        supply, written = iter(operands), []

        def replaced(value: Any, take: Callable[[torch.Tensor], torch.Tensor]) -> Any:
            if isinstance(value, list | tuple):
                return type(value)(replaced(item, take) for item in value)
            if isinstance(value, torch.dtype):
                return wide_dtype(value)
            if not is_dense(value):
                return value
            new = widen(take(value))
            if any(value is tensor for tensor in self.written):
                new = new.clone()
                written.append((value, new))
            return new

        args = replaced(tuple(self.args), lambda _: next(supply))
        kwargs = {
            key: replaced(value, (lambda t: t) if key in self.outs else (lambda _: next(supply)))
            for key, value in self.kwargs.items()
        }
        is_factory = self.has_dtype and not operands and not kwargs.get("dtype")
        if is_factory and self.results and is_inexact(self.results[0]):
            kwargs["dtype"] = wide_dtype(self.results[0].dtype)
        copies = [next(new for old, new in written if old is tensor) for tensor in self.written]
        try:
            results = _results(self.func(*args, **kwargs), copies)
        except KERNEL_ERRORS:
            return None
        return results if [r.shape for r in results] == [r.shape for r in self.results] else None


def _dense(values: Any) -> list[torch.Tensor]:
    return [value for value in tree_leaves(values) if is_dense(value)]


def _results(returned: Any, written: list[torch.Tensor]) -> list[torch.Tensor]:
    results = _dense(returned)
    return results + [tensor for tensor in written if not any(tensor is r for r in results)]
