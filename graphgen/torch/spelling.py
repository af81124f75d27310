"""Python values as source text."""

import math
from collections.abc import Iterable
from typing import Any

import torch

from .errors import RejectStatement


class Code(str):
    """Text that is source already."""


def spell(value: Any) -> str:
    if isinstance(value, Code | torch.dtype | torch.memory_format | torch.layout):
        return str(value)
    if isinstance(value, str):
        return f'"{value}"'
    if isinstance(value, float) and not math.isfinite(value):
        return f'float("{value}")'
    if value is None or isinstance(value, int | float | complex):
        return repr(value)
    if isinstance(value, list):
        return f"[{listed(value)}]"
    if isinstance(value, tuple):
        return f"({listed(value)}{',' * (len(value) == 1)})"
    raise RejectStatement(f"a {type(value).__name__} has no literal")


def listed(values: Iterable[Any], **named: Any) -> str:
    """The arguments of a call."""
    return ", ".join([*map(spell, values), *(f"{k}={spell(v)}" for k, v in named.items())])


def literal(tensor: Any, dtype: Any) -> str:
    """A small tensor, element by element."""
    if tensor.is_floating_point():
        tensor = tensor.double().round(decimals=3)
    values = tensor.tolist()
    is_implied = torch.tensor(values).dtype == dtype
    return f"torch.tensor({listed([values]) if is_implied else listed([values], dtype=dtype)})"


def name_of(dtype: Any) -> str:
    return str(dtype).removeprefix("torch.")
