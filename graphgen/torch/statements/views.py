"""Views of every kind, and inputs that are views of each other."""

import math
from collections.abc import Callable

from ..builder import ScopedTensor
from ..errors import RejectStatement
from ..operands import SOME_RANK, Operands
from ..registry import generator
from ..spelling import listed, spell

View = Callable[[Operands, ScopedTensor], str]
VIEWS: list[View] = []


def view(weight: int = 1) -> Callable[[View], View]:
    def register(of: View) -> View:
        VIEWS.extend([of] * weight)
        return of

    return register


@generator("view", 8)
def any_view(b: Operands) -> None:
    view_of(b, b.tensor(SOME_RANK))


@generator("view")
def aliasing_input(b: Operands) -> None:
    x = b.find(lambda x: x in b.draft.arguments and not x.tensor.requires_grad)
    if not x:
        raise RejectStatement("no input to alias")
    alias = b.alias_input(b.one_of(sliced, sliced, selected, permuted, lambda b, x: x)(b, x))
    b.note("aliasing input")
    b.do(f"{b.one_of(x, alias)}.{b.one_of('add_', 'mul_')}({spell(b.number(x.dtype))})")
    b.let(f"{x} + {x}")
    b.let(f"{alias} + 1")


def view_of(b: Operands, x: ScopedTensor) -> ScopedTensor:
    kind = b.one_of(*VIEWS)
    b.note(f"view {kind.__name__}")
    return b.one_of(*b.let_all(kind(b, x)))


def subscript(x: ScopedTensor, dim: int, item: str) -> str:
    dim %= x.rank
    return f"{x}[{'..., ' if dim == x.rank - 1 > 1 else ':, ' * dim}{item}]"


def span(b: Operands, size: int) -> str:
    """A slice, now and then empty or beyond the end."""
    cut = b.between(1, max(size - 1, 1)) if b.chance(0.93) else size + b.between(0, 2)
    return b.one_of("1:", ":-1", "::2", "1::2", f"{cut}:", f":{cut}", f"-{cut}:", f"1:{cut + 1}:3")


@view(5)
def sliced(b: Operands, x: ScopedTensor) -> str:
    if x.rank > 1 and b.chance(0.3):
        return f"{x}[{span(b, x.shape[0])}, {span(b, x.shape[1])}]"
    dim = b.dim(x)
    return subscript(x, dim, span(b, x.shape[dim]))


@view(3)
def selected(b: Operands, x: ScopedTensor) -> str:
    dim = b.dim(x)
    return subscript(x, dim, str(b.one_of(0, -1, b.rng.randrange(x.shape[dim]))))


@view(3)
def permuted(b: Operands, x: ScopedTensor) -> str:
    order, pair = listed(b.rng.sample(range(x.rank), x.rank)), f"{b.dim(x)}, {b.dim(x)}"
    return x + b.one_of(f".permute({order})", f".transpose({pair})", f".movedim({pair})", ".mT")


@view(3)
def reshaped(b: Operands, x: ScopedTensor) -> str:
    first = b.divisor_of(math.prod(x.shape))
    second = b.divisor_of(math.prod(x.shape) // first)
    shape = b.one_of([-1], [first, -1], [-1, first], [first, -1, second], x.shape[::-1])
    return f"{x}.{b.one_of('view', 'view', 'reshape')}({listed(b.sizes(shape))})"


@view()
def flattened(b: Operands, x: ScopedTensor) -> str:
    dim = b.dim(x)
    split = f".unflatten({dim}, ({b.divisor_of(x.shape[dim])}, -1))"
    return x + b.one_of(".flatten()", f".flatten({dim})", split, split)


@view()
def squeezed(b: Operands, x: ScopedTensor) -> str:
    return x + b.one_of(f".unsqueeze({b.dim(x)})", "[None]", ".squeeze()", f".squeeze({b.dim(x)})")


@view()
def narrowed(b: Operands, x: ScopedTensor) -> str:
    dim = b.dim(x)
    length = b.between(1, x.shape[dim])
    start = b.between(0, x.shape[dim] - length) - x.shape[dim] * b.chance(0.3)
    return f"{x}.narrow({dim}, {start}, {length})"


@view(2)
def split(b: Operands, x: ScopedTensor) -> str:
    dim = b.dim(x)
    cut = b.between(1, x.shape[dim])
    ways = [f"split({cut}", f"split([{cut}, {x.shape[dim] - cut}]", f"chunk({b.between(2, 3)}"]
    return f"{x}.{b.one_of(*(f'{way}, {dim})' for way in ways), f'unbind({dim})')}"


@view(2)
def unfolded(b: Operands, x: ScopedTensor) -> str:
    dim = b.dim(x)
    size = b.between(1, min(x.shape[dim], 5))
    return f"{x}.unfold({dim}, {size}, {b.one_of(1, 2, size, size, size + 1)})"


@view(2)
def diagonal(b: Operands, x: ScopedTensor) -> str:
    return f"{x}.diagonal({listed([b.between(-2, 2), *b.rng.sample(range(x.rank), 2)])})"


@view()
def expanded(b: Operands, x: ScopedTensor) -> str:
    sizes = [b.size() if size == 1 else -1 for size in x.shape]
    return f"{x}.expand({listed(b.sizes([b.between(1, 3)] * b.chance(0.6) + sizes))})"


@view(2)
def reinterpreted(b: Operands, x: ScopedTensor) -> str:
    """Only bits that every compiler must agree on; not every byte is a bool."""
    is_settled = b.profile.whole or x in b.draft.arguments or not x.dtype.is_floating_point
    if x.dtype.is_complex:
        return b.one_of(f"torch.view_as_real({x})", f"{x}.real", f"{x}.imag", f"{x}.conj()")
    if not is_settled or b.profile.special:
        raise RejectStatement("its last bits, or a NaN's, are open")
    return f"{x}.view({b.any_dtype([d for d in b.profile.allowed if 'bool' not in str(d)])})"


@view(2)
def strided(b: Operands, x: ScopedTensor) -> str:
    """Within a tensor that is the whole of its memory, and whose layout is not the compiler's."""
    count = math.prod(x.shape)
    is_whole = x.tensor.untyped_storage().nbytes() == count * x.dtype.itemsize
    if not (is_whole and x.tensor.is_contiguous() and x.tensor._base is None and not b.profile.n):
        raise RejectStatement("its layout is open")
    sizes = tuple(b.between(1, 4) for _ in range(b.between(1, 3)))
    steps = tuple(b.one_of(0, 1, 1, 2, 3, *sizes, *x.shape) for _ in sizes)
    reach = sum((size - 1) * step for size, step in zip(sizes, steps, strict=True))
    offset = [b.between(0, count - 1 - reach)] if b.chance(0.6) else []
    return f"{x}.as_strided({listed([sizes, steps, *offset])})"


@view()
def itself(b: Operands, x: ScopedTensor) -> str:
    return x + b.one_of(".detach()", "[...]", ".contiguous()", f".view_as({x})", f".to({x.dtype})")
