"""Sizes as values, and sizes that depend on data."""

import torch

from ..expressions import computed, expression, leaves_in_scope
from ..operands import SOME_RANK, Operands
from ..profile import INTEGERS
from ..registry import generator
from ..spelling import spell
from .views import subscript


@generator("size", 4)
def computed_from_a_size(b: Operands) -> None:
    x = b.tensor(SOME_RANK)
    dim = x.shape.index(b.profile.n) if b.profile.n in x.shape else b.dim(x)
    leaves, kind = leaves_in_scope(b), b.one_of(int, int, int, float, bool, None)
    source = expression(b, kind, leaves)[0] if kind else computed(b, b.between(1, 3), leaves)
    size = b.let_scalar(source)
    uses = [
        *(subscript(x, dim, item) for item in (f":{size}", f"{size}:", f"::{size}", size)),
        f"{x} {b.one_of('*', '+', '/', '//', '%', '<')} {size}",
        f"{x}.roll({size}, {dim})",
        f"{x}.clamp(max={size})",
        f"{x}.tril({size})",
        f"F.pad({x}, ({size}, 1))",
        f"torch.arange({size})",
        f"torch.full_like({x}, {size})",
        f"{x}.new_ones({size})",
        f"torch.tensor({size})",
    ]
    b.let(b.one_of(*uses))


@generator("size", 2)
def depends_on_data(b: Operands) -> None:
    x = b.tensor(SOME_RANK)
    mask = b.let(f"{x} > {spell(b.number(x.dtype))}") if b.chance(0.7) else b.mask(x.shape)
    ways = [
        f"{x}[{mask}]",
        f"{mask}.nonzero()",
        f"{x}.masked_select({mask})",
        f"torch.where({mask})",
    ]
    b.let_all(b.one_of(*ways))


@generator("size")
def item(b: Operands) -> None:
    x = b.tensor(SOME_RANK)
    count = b.tensor(dtypes=(*INTEGERS, torch.bool))
    count = b.let(f"{count}.{b.one_of('sum', 'max')}()") if count.rank else count
    number = b.let_scalar(f"{count}.item()")
    b.let(b.one_of(f"{x}[:{number}]", f"{x} * {number}", f"{x}.new_ones({number})"))


@generator("size")
def repeated(b: Operands) -> None:
    x = b.tensor(SOME_RANK)
    dim = b.dim(x)
    times = b.index([x.shape[dim]], 3) if b.chance(0.5) else b.between(1, 3)
    b.let(f"{x}.repeat_interleave({times}, dim={dim})")


@generator("size")
def resampled(b: Operands) -> None:
    x = b.tensor((3, 4, 5))
    linear = ("linear", "bilinear", "trilinear")[x.rank - 3]
    mode = b.one_of("nearest", "nearest-exact", "area", linear, "bicubic")
    size = b.one_of(f"size={b.size()}", f"scale_factor={b.one_of(0.5, 0.7, 1.5, 2, 2.3)}")
    pool = f"F.adaptive_{b.one_of('avg', 'max')}_pool{x.rank - 2}d({x}, {b.between(1, 7)})"
    b.let(b.one_of(f'F.interpolate({x}, {size}, mode="{mode}")', pool))
