"""Algebraic identities, casts, and nodes that do nothing."""

import numpy as np

from tensorsmith.graphgen.onnx.building.composer import Composer, Expression
from tensorsmith.graphgen.onnx.dtypes import BOOL, FLOAT32, FLOATS, GENERATED, INT64, to_code
from tensorsmith.graphgen.onnx.patterns import NUMBERS, nested, pattern
from tensorsmith.graphgen.onnx.values import NONZERO, POSITIVE, between

ANY_RANK = range(5)


def _filled(g: Composer, x: Expression, number: float) -> Expression:
    """A constant that holds one number, in any of the ways that a graph can say so."""
    value = g.constant([number], x.dtype).value.array
    return g.choice(
        lambda: g.constant(number, x.dtype),
        lambda: g.constant(np.full(x.shape[g.rng.randint(0, x.rank) :], number), x.dtype),
        lambda: g.ConstantOfShape(g.Shape(x), value=value),
    )()


@pattern(rank=ANY_RANK, dtypes=NUMBERS, weight=2)
def neutral_arithmetic(g: Composer, x: Expression) -> Expression:
    op, number = g.choice(("Add", 0), ("Sub", 0), ("Mul", 1), ("Div", 1), ("Pow", 1), ("Mul", 0))
    y = g.follow(x) if g.chance(0.4) else x
    operands = [y, _filled(g, y, number)]
    return g.follow(g.node(op, *operands[:: -1 if op in ("Add", "Mul") and g.chance(0.4) else 1]))


@pattern(rank=ANY_RANK, dtypes=GENERATED, weight=3)
def idle_node(g: Composer, x: Expression) -> Expression:
    y = g.follow(x) if g.chance(0.6) else x
    zeros = [0] * y.rank
    y = g.choice(
        lambda: g.Identity(y),
        lambda: g.random("Dropout", y),
        lambda: g.Cast(y, to=to_code(y.dtype)),
        lambda: g.Expand(y, g.choice(y.shape, [1] * y.rank, y.shape[-1:], [1])),
        lambda: g.Slice(y, [0], [2**63 - 1], [g.axis(y)], *[[1]] * g.choice(0, 1)),
        lambda: g.Slice(y, zeros or [0], y.shape or [1]),
        lambda: g.Reshape(y, g.choice(y.shape, zeros)),
        lambda: g.Transpose(y, perm=list(range(y.rank or 1))),
        lambda: g.Pad(y, zeros * 2 or [0]),
        lambda: g.Tile(y, [1] * y.rank or [1]),
        lambda: g.Concat(y, axis=g.axis(y)),
    )()
    return g.follow(y) if g.chance(0.7) else y


@pattern(rank=ANY_RANK, dtypes=NUMBERS, domain=NONZERO, weight=1.5)
def reciprocal_product(g: Composer, x: Expression) -> Expression:
    inverse, other = 1 / x if g.chance(0.85) else g.Reciprocal(x), g.operand(*x.shape)
    return inverse * other if g.chance(0.5) else other * inverse


@pattern(rank=ANY_RANK, dtypes=NUMBERS, weight=1.5)
def reassociation(g: Composer, x: Expression) -> Expression:
    """Two steps by constants, which may be folded into one."""
    for _ in range(g.choice(2, 2, 3)):
        shape = x.shape[g.rng.randint(0, x.rank) :] if g.chance(0.4) else []
        operands = [x, g.weights(*shape, domain=NONZERO)]
        op = g.choice("Add", "Sub", "Mul", "Mul", "Div", "Div", "Max", "Min")
        x = g.random("Mod", x) if g.chance(0.1) else g.node(op, *operands[:: g.choice(1, 1, -1)])
    return x


@pattern(rank=ANY_RANK, dtypes=NUMBERS, weight=0.7)
def same_operand_twice(g: Composer, x: Expression) -> Expression:
    op = g.choice(
        "Sub", "Div", "Add", "Mul", "Max", "Equal", "Less", "GreaterOrEqual", "BitwiseXor"
    )
    return g.follow(g.node(op, x, x))


@pattern(rank=ANY_RANK, dtypes=NUMBERS, domain=POSITIVE, weight=0.7)
def inverse_pair(g: Composer, x: Expression) -> Expression:
    return g.choice(
        lambda: g.Neg(g.Neg(x)),
        lambda: g.Exp(g.Log(x)),
        lambda: g.Log(g.Exp(x)),
        lambda: g.Sqrt(x) ** 2,
        lambda: g.Sqrt((x - 1) ** 2),
        lambda: g.Reciprocal(g.Sqrt(x)),
        lambda: g.Abs(g.Neg(x)),
        lambda: (x**2) ** g.choice(0.5, 2, -1),
        lambda: x * 3 / 3,
    )()


@pattern(rank=ANY_RANK, dtypes=NUMBERS)
def negated_condition(g: Composer, x: Expression) -> Expression:
    comparison = g.choice("Less", "Greater", "Equal", "LessOrEqual")
    holds = g.input(*x.shape, dtype=BOOL) if g.chance(0.5) else g.random(comparison, x)
    negated = g.Not(holds)
    for _ in range(g.choice(1, 1, 2)):
        x = g.Where(negated, x, g.operand(*x.shape))
    return x


@pattern(rank=ANY_RANK, dtypes=GENERATED, weight=3)
def cast_chain(g: Composer, x: Expression) -> Expression:
    y = g.follow(x) if g.chance(0.3) else x
    for _ in range(g.choice(1, 1, 2)):
        y = g.random("Cast", y)
    y = g.Cast(y, to=to_code(x.dtype)) if g.chance(0.6) else g.random("Cast", y)
    return g.follow(y) if g.chance(0.4) else y


@pattern(dtypes=FLOATS)
def mixed_precision(g: Composer, x: Expression) -> Expression:
    inner = g.Cast(x, to=to_code(g.choice(*FLOATS)))
    return g.Cast(nested(g, inner) if g.chance(0.5) else g.follow(inner), to=to_code(x.dtype))


@pattern(rank=ANY_RANK, dtypes=GENERATED, weight=4)
def foldable(g: Composer, x: Expression) -> Expression:
    """Nodes on constants alone. Importers and folders evaluate them with kernels of their own."""
    y = g.constant(x.value.array)
    for _ in range(g.choice(1, 1, 2)):
        y = g.follow(y)
    return g.follow(y, x) if g.chance(0.5) else y


@pattern(rank=[1, 2], dtypes=NUMBERS, weight=1.5)
def generated_operand(g: Composer, x: Expression) -> Expression:
    """Ranges and fills, which a compiler reasons about instead of computing them."""
    if g.chance(0.5):
        start, step = g.choice(0, 0, -3, 120, 250), g.choice(1, 1, 2, -1, 40)
        ends = (start, start + step * x.shape[-1], step)
        y = g.Range(*(g.constant(end, INT64) for end in ends))
    else:
        y = _filled(g, x, g.choice(0, 1, 2, 3))
    for _ in range(g.choice(1, 2, 2)):
        y = g.random("Cast", y) if g.chance(0.5) else g.follow(y)
    return g.Cast(y, to=to_code(x.dtype)) + x if g.chance(0.5) else y


@pattern(rank=ANY_RANK, dtypes=GENERATED, weight=1.5)
def twins(g: Composer, x: Expression) -> Expression:
    """One operator twice on one tensor, with settings that may or may not be the same."""
    first = g.follow(x)
    second = g.random(g.builder.draft.nodes[-1].op, x)
    return g.follow(first, second)


@pattern(rank=[1, 2], dtypes=[FLOAT32, INT64], domain=between(-2, 5), weight=0.7)
def encoded_twice(g: Composer, x: Expression) -> Expression:
    """Two tables of categories in a row, which may be merged into one."""
    return g.random("LabelEncoder", g.random("LabelEncoder", x))
