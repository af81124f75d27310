"""The everyday operators that inductor fuses. All are exact on whole numbers."""

from ..builder import ScopedTensor
from ..operands import SOME_RANK, Operands
from ..registry import generator
from ..spelling import listed, spell


def computed_from(b: Operands, x: ScopedTensor) -> ScopedTensor:
    """A new tensor of the same shape. Some are copies that a compiler would like to drop."""
    number = spell(b.number(x.dtype))
    ways = [f"{x}.clone()"] * 3 + [f"{x} + {number}", f"{x} * {number}", f"{x} + {x}", f"-{x}"]
    ways += [b.one_of(f"{x} * 1", f"{x} + 0", f"{x}.to({x.dtype}, copy=True)", f"torch.cat([{x}])")]
    if x.rank:
        dim = b.dim(x)
        ways += [f"{x}.flip({dim})", f"{x}.roll({b.between(-2, 3)}, {dim})"]
        ways += [f"{x}.cumsum({dim}, dtype={x.dtype})"]
    if x.rank > 1 and x.shape[-1] == x.shape[-2]:
        ways += [f"{x}.mT.contiguous()", f"{x} + {x}.mT"]
    return b.let(b.one_of(*ways))


@generator("arithmetic", 2)
def unary(b: Operands) -> None:
    computed_from(b, b.tensor())


@generator("arithmetic", 4)
def binary(b: Operands) -> None:
    x = b.tensor()
    y = b.scalar(x.dtype) if b.chance(0.2) else b.partner(x, b.dtype() if b.chance(0.2) else None)
    symbols = [f"{x} {symbol} {spell(y)}" for symbol in ("+", "+", "-", "*", "*", ">", "//", "%")]
    b.let(b.one_of(*symbols, f"torch.maximum({x}, {y})"))


@generator("arithmetic")
def selection(b: Operands) -> None:
    x = b.tensor()
    other = b.scalar(x.dtype) if b.chance(0.4) else b.partner(x)
    mask = b.let(f"{x} > 0") if b.chance(0.5) else b.mask(x.shape)
    b.let(f"torch.where({listed([mask, *b.rng.sample([x, other], 2)])})")


@generator("arithmetic", 3)
def reduction(b: Operands) -> None:
    x = b.tensor(SOME_RANK)
    name = b.one_of("sum", "sum", "amax", "amin", "max", "min", "argmax", "argmin", "any", "prod")
    name = name if b.profile.whole or b.chance(0.7) else b.one_of("mean", "var", "logsumexp")
    dims = b.one_of(b.dim(x), b.dim(x), tuple(b.rng.sample(range(x.rank), b.between(1, x.rank))))
    keep = ", keepdim=True" * b.chance(0.4)
    b.let_all(f"{x}.{name}({'' if b.chance(0.2) else spell(dims) + keep})")


@generator("arithmetic", 1.5)
def joined(b: Operands) -> None:
    x = b.tensor(SOME_RANK)
    parts = [x, *(b.like(x.shape, b.one_of(x.dtype, b.dtype())) for _ in range(b.between(1, 3)))]
    b.rng.shuffle(parts)
    b.let(f"torch.{b.one_of('cat', 'cat', 'stack')}({spell(parts)}, {b.dim(x)})")


@generator("arithmetic")
def padded(b: Operands) -> None:
    x = b.tensor(SOME_RANK)
    widths = tuple(b.between(-1, 3) for _ in range(2 * b.between(1, min(x.rank, 2))))
    how = b.one_of([], ["constant", b.number(x.dtype)], ["reflect"], ["replicate"], ["circular"])
    b.let(f"F.pad({listed([x, widths, *how])})")


@generator("arithmetic", 1.5)
def looked_up(b: Operands) -> None:
    x = b.tensor(SOME_RANK)
    dim = b.dim(x)
    size = x.shape[dim]
    if b.chance(0.5):
        index = b.index(b.shape(b.between(1, 2)), size, low=-size * b.chance(0.4))
    else:  # inductor folds arithmetic on these into its index expressions
        index = b.let(f"torch.arange({spell(b.sizes([size])[0])})")
        for _ in range(b.between(0, 2)):
            step = b.one_of(
                f"{index} {b.one_of('-', '//', '%', '*')} {b.between(1, 3)}", f"-{index}"
            )
            index = b.let(b.one_of(step, step, step, f"{index}.clamp(1, {size - 1})"))
    b.let(f"{x}[{':, ' * (dim % x.rank)}{index}]")


@generator("arithmetic")
def product(b: Operands) -> None:
    x = b.tensor(SOME_RANK)
    b.let(f"{x} @ {b.like([x.shape[-1], *b.shape(b.one_of(0, 1, 1))], x.dtype)}")
