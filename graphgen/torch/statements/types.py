"""Casts, and promotion among tensors, 0-d tensors and Python numbers."""

import torch

from ..operands import SOME_RANK, Operands
from ..profile import FLOATS
from ..registry import generator
from ..spelling import listed, name_of, spell

SYMBOLS = ("+", "-", "*", "/", "//", "%", "**", "==", "<", ">=", "&", "|", "^")
FUNCTIONS = ("maximum", "fmod", "atan2", "copysign", "logical_and", "xlogy", "clamp_min", "rsub")


@generator("type", 3)
def cast(b: Operands) -> None:
    x = b.tensor()
    y = b.let(f"{x}.to({b.any_dtype()})")
    b.note(f"cast {name_of(x.dtype)} to {name_of(y.dtype)}")
    if b.chance(0.3):
        b.let(f"{y}.to({b.one_of(x.dtype, b.any_dtype())})")


@generator("type", 5)
def promotion(b: Operands) -> None:
    x, dtype = b.tensor(), b.any_dtype()
    kind = b.one_of("tensor", "0-d input", "0-d constant", "number")
    if kind == "0-d constant":
        other = b.let(f"torch.tensor({listed([b.number(dtype)], dtype=dtype)})")
    elif kind == "number":
        other = b.scalar(dtype)
    else:
        other = b.partner(x, dtype) if kind == "tensor" else b.like([], dtype)
    left, right = b.rng.sample([x, f"({other})" if spell(other)[0] == "-" else spell(other)], 2)
    b.note(f"{name_of(x.dtype)} with {name_of(dtype)} {kind}")
    if b.chance(0.15):
        b.do(f"{x} {b.one_of(*SYMBOLS[:6])}= {spell(other)}")
    elif b.chance(0.7):
        b.let(f"{left} {b.one_of(*SYMBOLS)} {right}")
    elif b.chance(0.3):
        b.let(f"torch.where({b.mask(x.shape)}, {left}, {right})")
    else:
        b.let(f"torch.{b.one_of(*FUNCTIONS)}({x}, {spell(other)})")


@generator("type", 2)
def accumulated_as(b: Operands) -> None:
    x = b.tensor(SOME_RANK)
    name = b.one_of("sum", "prod", "mean", "cumsum", "cumprod", "softmax", "nansum")
    b.let(f"{x}.{name}({b.dim(x)}, dtype={b.any_dtype()})")


@generator("type", 2)
def constant(b: Operands) -> None:
    """Inductor folds these, and must round and wrap as their dtype does."""
    x, dtype = b.tensor(SOME_RANK), b.any_dtype()
    size, number = spell(b.sizes(x.shape)[-1]), spell(b.scalar(b.one_of(dtype, torch.float32)))
    start, step = b.one_of((0, 1), (-3, 1), (1, 2), (5, -1), (0.5, 0.25))
    ways = [
        f"torch.full(({size},), {number}, dtype={dtype})",
        f"torch.full_like({x}, {number}, dtype={dtype})",
        f"torch.arange({start}, {start + step * x.shape[-1]}, {step}, dtype={dtype})",
        f"torch.linspace(0, {b.between(1, 9)}, {size}, dtype={b.any_dtype(FLOATS)})",
        f"torch.tensor({spell([b.number(dtype) for _ in range(min(x.shape[-1], 9))])})",
    ]
    made = b.let(b.one_of(*ways))
    if b.chance(0.5):
        other = f"{made} {b.one_of(*SYMBOLS)} {spell(b.number(dtype))}"
        made = b.let(b.one_of(other, other, f"{made}.to({b.any_dtype()})", f"{made}.cumsum(0)"))
    b.let(f"{x} {b.one_of('+', '*', '-', '<')} {made}")


@generator("type")
def stored_as(b: Operands) -> None:
    x = b.target()
    b.do(b.one_of(f"{x}.copy_({{}})", f"{x}[...] = {{}}").format(b.partner(x, b.any_dtype())))


@generator("type")
def complex_numbers(b: Operands) -> None:
    x = b.tensor(dtypes=(torch.float32, torch.float64))
    z = b.let(f"torch.{b.one_of('complex', 'polar')}({x}, {b.partner(x)})")
    z = b.let(f"{z}.conj()") if b.chance(0.3) else z
    other = b.one_of(x, z, 2, 1j, b.partner(z))
    z = b.let(f"{z} {b.one_of('+', '+', '-', '*')} {spell(other)}")
    b.let(b.one_of(f"{z}.abs()", f"{z}.real", f"{z}.imag", f"torch.view_as_real({z})"))
