"""Writes to inputs, buffers and intermediates, directly and through views."""

from typing import Any

import torch

from ..builder import ScopedTensor
from ..operands import SOME_RANK, Operands, is_writable
from ..registry import generator
from ..spelling import Code, listed, spell
from .arithmetic import computed_from
from .views import span, subscript, view_of

FOREACH_UNARY = ("abs", "neg", "sign", "sqrt", "rsqrt", "reciprocal", "exp", "floor")
FOREACH_BINARY = ("add", "sub", "mul", "div", "maximum", "minimum", "clamp_min", "clamp_max", "pow")
FOREACH_TERNARY = ("addcmul", "addcdiv", "lerp")
REDUCTIONS = ("sum", "prod", "mean", "amax", "amin")


def source_for(b: Operands, x: ScopedTensor, shape: list[int] | None = None) -> ScopedTensor:
    """What to write into `x`: often something that was read from it."""
    if shape in (None, x.shape) and b.chance(0.4):
        return computed_from(b, x)
    return b.like(x.shape if shape is None else shape, x.dtype, other_than=[x])


@generator("write", 3)
def in_place(b: Operands, x: ScopedTensor | None = None) -> None:
    x = x or b.target()
    other: Any = b.scalar(x.dtype) if b.chance(0.5) else b.partner(x)
    other = source_for(b, x) if b.chance(0.25) else other
    copy = "copy_" if isinstance(other, ScopedTensor) else "fill_"
    method = b.one_of("add_", "mul_", "sub_", copy, copy, "clamp_min_")
    alone = b.one_of("zero_()", "neg_()", "relu_()", "abs_()", "tril_()", "cumsum_(0)")
    augmented = f"{x} {b.one_of('+=', '-=', '*=')} {spell(other)}"
    b.do(b.one_of(*[f"{x}.{method}({spell(other)})"] * 3, f"{x}.{alone}", augmented))


@generator("write", 4)
def through_a_view(b: Operands) -> None:
    x = view_of(b, b.target(SOME_RANK))
    in_place(b, view_of(b, x) if b.chance(0.25) else x)


@generator("write", 3)
def between_reads(b: Operands) -> None:
    x = b.target(SOME_RANK)
    before = computed_from(b, x)
    written = b.one_of(x, x, before)
    in_place(b, view_of(b, written) if b.chance(0.4) else written)
    if b.chance(0.7):
        b.let(f"{before} {b.one_of('+', '*')} {computed_from(b, x) if b.chance(0.3) else x}")


@generator("write", 3)
def to_a_slice(b: Operands) -> None:
    x = b.target(SOME_RANK)
    dim = b.dim(x)
    part = subscript(x, dim, b.one_of(span(b, x.shape[dim]), span(b, x.shape[dim]), "0", "-1"))
    shape = list(b.scopes[0].evaluate(part).shape)
    value = b.scalar(x.dtype) if b.chance(0.3) else source_for(b, x, shape)
    b.do(f"{part} {b.one_of('=', '=', '=', '+=', '*=')} {spell(value)}")


@generator("write", 2)
def from_another_part(b: Operands) -> None:
    x = b.target(SOME_RANK)
    dim, step = b.dim(x), b.between(1, 2)
    parts = b.one_of([f"{step}:", f":-{step}"], ["::2", "1::2"], ["0", "-1"])
    to, read = (subscript(x, dim, part) for part in b.rng.sample(parts, 2))
    value = b.let(read)
    b.do(f"{to} {b.one_of('=', '=', '+=')} {computed_from(b, value) if b.chance(0.8) else value}")


@generator("write", 2)
def masked(b: Operands) -> None:
    x = b.target(SOME_RANK)
    mask = b.let(f"{x} > {spell(b.number(x.dtype))}") if b.chance(0.6) else b.mask(x.shape)
    value = spell(b.like([], x.dtype) if b.chance(0.2) else b.scalar(x.dtype))
    if b.chance(0.2):
        b.do(f"{x}.masked_scatter_({mask}, {source_for(b, x)})")
    else:
        assign = f"{x}[{mask}] {b.one_of('=', '=', '+=')} {value}"
        b.do(b.one_of(assign, assign, f"{x}.masked_fill_({mask}, {value})"))


@generator("write", 3)
def indexed(b: Operands) -> None:
    x = b.target(SOME_RANK)
    dim, shape = b.dim(x), x.shape
    shape[dim] = b.one_of(shape[dim], b.between(1, shape[dim]))
    index = b.index([shape[dim]], x.shape[dim], distinct=b.chance(0.6), low=-b.chance(0.3))
    value, place = source_for(b, x, shape), subscript(x, dim, index)
    statements = [
        f"{place} = {value}",
        f"{place} += {value}",
        f"{place} = {spell(b.number(x.dtype))}",
        f"{x}.index_put_(({index},), {value}, accumulate={b.chance(0.7)})",
        f"{x}.index_add_({dim}, {index}, {value}{b.one_of('', ', alpha=2')})",
        f"{x}.index_copy_({dim}, {index}, {value})",
        f"{x}.index_fill_({dim}, {index}, {spell(b.number(x.dtype))})",
    ]
    b.do(b.one_of(*statements))


@generator("write", 2)
def scattered(b: Operands) -> None:
    x = b.target(SOME_RANK)
    dim = b.dim(x)
    shape = x.shape if b.chance(0.5) else [b.between(1, size) for size in x.shape]
    index = b.index(shape, x.shape[dim])
    how = listed([b.one_of(*REDUCTIONS)], include_self=b.chance(0.5))
    method, more = b.one_of(("scatter", ""), ("scatter_add", ""), ("scatter_reduce", f", {how}"))
    is_scalar = method == "scatter" and b.chance(0.6)
    value = b.scalar(x.dtype) if is_scalar else source_for(b, x, b.one_of(shape, x.shape))
    arguments = f"({dim}, {index}, {spell(value)}{more})"
    b.do(f"{x}.{method}_{arguments}") if b.chance(0.7) else b.let(f"{x}.{method}{arguments}")


@generator("write", 2)
def foreach(b: Operands) -> None:
    xs = list(dict.fromkeys(b.target() for _ in range(b.between(1, 3))))
    name = b.one_of(*FOREACH_UNARY, *FOREACH_BINARY * 2, *FOREACH_TERNARY, "copy", "copy", "zero")
    others: list[Any] = []
    if name in FOREACH_BINARY and b.chance(0.5):
        numbers = [b.number(x.dtype) for x in xs]
        others = [b.one_of(numbers, numbers[0], numbers[0])]
    elif name not in (*FOREACH_UNARY, "zero"):
        others = [[source_for(b, x) for x in xs] for _ in range(1 + (name in FOREACH_TERNARY))]
    b.note(f"foreach {name}")
    if name in ("copy", "zero") or b.chance(0.6):
        b.do(f"torch._foreach_{name}_({listed([xs, *others])})")
    else:
        b.let_all(f"torch._foreach_{name}({listed([xs, *others])})")


@generator("write", 1.5)
def to_a_new_tensor(b: Operands) -> None:
    x = b.tensor(SOME_RANK)
    full = f"torch.full({spell(tuple(b.sizes(x.shape)))}, {b.between(0, 3)}, dtype={x.dtype})"
    fresh = b.let(b.one_of(f"torch.zeros_like({x})", f"torch.ones_like({x})", f"{x}.clone()", full))
    dim = b.dim(x)
    part = span(b, x.shape[dim])
    b.do(f"{subscript(fresh, dim, part)} = {b.let(subscript(x, dim, part))}")


@generator("write")
def out_argument(b: Operands) -> None:
    out = b.target()
    out = view_of(b, out) if b.chance(0.4) else out
    function = b.one_of("add", "mul", "maximum", "sub")
    b.do(f"torch.{function}({source_for(b, out)}, {b.partner(out)}, out={out})")


@generator("write")
def functional_scatter(b: Operands) -> None:
    x = b.tensor(SOME_RANK)
    dim = b.dim(x)
    start, step = b.between(0, 1), b.between(1, 3)
    place: Any
    method, place, view = b.one_of(
        ("slice", [dim, start, None, step], Code(subscript(x, dim, f"{start}::{step}"))),
        ("select", [dim, -start], Code(f"{x}.select({dim}, {-start})")),
        ("diagonal", [start], Code(f"{x}.diagonal({start})")),
    )
    value = source_for(b, x, list(b.scopes[0].evaluate(view).shape))
    b.let(f"{x}.{method}_scatter({listed([value, *place])})")


@generator("write", 0.7)
def to_the_shape(b: Operands) -> None:
    x = b.find(lambda x: is_writable(x) and x.rank > 0 and x.dtype != torch.bool) or b.target()
    pair = f"{b.dim(x)}, {b.dim(x)}"
    b.do(x + b.one_of(f".transpose_({pair})", f".unsqueeze_({b.dim(x)})", ".squeeze_()", ".t_()"))
