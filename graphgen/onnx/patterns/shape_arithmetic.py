"""Shapes computed in the graph."""

from tensorsmith.graphgen.onnx.building.composer import Composer, Expression
from tensorsmith.graphgen.onnx.dtypes import GENERATED, INT64, to_code
from tensorsmith.graphgen.onnx.patterns import NUMBERS, pattern


def _size(g: Composer, x: Expression, axis: int) -> Expression:
    """As a vector of one element."""
    return g.choice(
        lambda: g.Unsqueeze(g.Gather(g.Shape(x), axis, axis=0), axes=[0]),
        lambda: g.Unsqueeze(g.Gather(g.Shape(x), axis - x.rank, axis=0), axes=[0]),
        lambda: g.Slice(g.Shape(x), [axis], [axis + 1]),
        lambda: g.Gather(g.Shape(x), [axis]),
    )()


@pattern(rank=range(2, 5), dtypes=GENERATED, weight=2.5, symbolic=True)
def reshape_by_own_sizes(g: Composer, x: Expression) -> Expression:
    source = g.input(*x.shape) if g.chance(0.2) else x
    kept = g.rng.randint(1, min(x.rank - 1, 2))
    axes = list(range(kept)) if g.chance(0.7) else g.rng.sample(range(x.rank), kept)
    sizes = [_size(g, source, axis) for axis in axes]
    if g.chance(0.2) and kept == 2:
        sizes = [sizes[0] * sizes[1]]
    rest = g.choice([[-1]], [[-1], [1]], [[1, -1]])
    return g.Reshape(x, g.Concat(*sizes, *rest, axis=0))


@pattern(dtypes=GENERATED, weight=1.5)
def shape_of_a_result(g: Composer, x: Expression) -> Expression:
    y = g.random(g.choice("Cast", "Cast", "Transpose", "Reshape", "Expand", "Neg"), x)
    return g.follow(g.random(g.choice("Shape", "Shape", "Size"), y))


@pattern(dtypes=NUMBERS, weight=3)
def size_as_data(g: Composer, x: Expression) -> Expression:
    """Importers keep sizes apart from tensors, with arithmetic of their own."""
    y = g.random("Shape", x) if g.chance(0.6) else _size(g, x, g.rng.randrange(x.rank))
    g.dtype = INT64
    for _ in range(g.choice(1, 1, 2)):
        ops = ("Add", "Sub", "Mul", "Div", "Mod", "Neg", "Cast", "Slice", "Gather", "Max", "Equal")
        y = (
            g.random(g.choice(*ops, "Concat", "ReduceProd", "Where"), y)
            if g.chance(0.8)
            else g.follow(y)
        )
    return x * g.Cast(y, to=to_code(x.dtype)) if g.chance(0.3) else y


@pattern(rank=range(1, 4), dtypes=NUMBERS, symbolic=True)
def tensor_from_sizes(g: Composer, x: Expression) -> Expression:
    def positions() -> Expression:
        return g.Range(0, g.Gather(g.Shape(x), x.rank - 1), g.choice(1, 1, 2))

    def exported_expand() -> Expression:
        shape = g.index([-1] * g.choice(0, 1) + x.shape[-1:])
        ones = g.ConstantOfShape(g.Shape(shape), value=g.index([1]).value.array)
        return g.Expand(x, g.Where(g.Equal(shape, ones * -1), ones, shape))

    made = g.choice(
        positions,
        exported_expand,
        lambda: g.Expand(g.operand(), g.Shape(x)),
        lambda: g.Expand(g.Size(x), g.Shape(x)),
    )()
    return g.follow(made, x)
