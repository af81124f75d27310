"""Transposes, reshapes, slices, gathers and joins that cancel, merge or move."""

from math import prod

from tensorsmith.graphgen.onnx.building.composer import Composer, Expression
from tensorsmith.graphgen.onnx.dtypes import GENERATED
from tensorsmith.graphgen.onnx.patterns import NUMBERS, nested, pattern

END = 2**63 - 1
RESHAPES = ("Reshape", "Reshape", "Flatten", "Squeeze", "Unsqueeze")
REDUCTIONS = ("ReduceSum", "ReduceMean", "ReduceMax", "ReduceMin", "ReduceProd", "ReduceL2")
# Those with an axis or a list by axes, which must change when a transposition moves past them.
BY_AXIS = (
    *REDUCTIONS,
    *("ArgMax", "ArgMin", "Softmax", "LogSoftmax", "Hardmax", "Concat", "Split", "Slice", "Pad"),
    *("Tile", "Squeeze", "Unsqueeze", "Reshape", "Resize", "Gather", "Shape", "CumSum", "Where"),
    *("QuantizeLinear", "Add", "Mul", "PRelu", "Max", "Expand", "TopK", "ReduceLogSumExp"),
)


@pattern(rank=range(2, 6), dtypes=NUMBERS, weight=6)
def transposed_around(g: Composer, x: Expression) -> Expression:
    order = g.permutation(x.rank)
    y = g.Transpose(x, perm=order)
    for _ in range(g.choice(0, 1, 1, 1, 1, 2)):
        luck = g.rng.random()
        if luck < 0.7:
            y = g.random(g.choice(*BY_AXIS), y)
        else:
            y = g.follow(y) if luck < 0.9 else nested(g, y)
    if y.rank == x.rank and g.chance(0.7):
        return g.Transpose(y, perm=[order.index(axis) for axis in range(x.rank)])
    return g.random("Transpose", y) if g.chance(0.6) else y


@pattern(rank=range(2, 5), dtypes=NUMBERS, weight=1.5)
def joined_transposes(g: Composer, x: Expression) -> Expression:
    order = g.permutation(x.rank)
    stated = {"perm": order} if g.chance(0.6) else {}  # without it, the axes are reversed
    parts = [g.Transpose(y, **stated) for y in (x, g.operand(*x.shape))]
    if g.chance(0.3):
        return g.node(g.choice("Add", "Sub", "Max", "Less"), *parts)
    return g.Concat(*parts, axis=g.axis(x))


@pattern(dtypes=GENERATED, weight=2.5)
def reshape_chain(g: Composer, x: Expression) -> Expression:
    y = x
    for _ in range(g.choice(1, 2, 2, 3)):
        y = g.random(g.choice(*RESHAPES), y)
    y = g.follow(y) if g.chance(0.2) else y
    back = g.chance(0.4) and prod(y.shape) == prod(x.shape)
    return g.Reshape(y, x.shape) if back else g.random("Reshape", y)


@pattern(dtypes=GENERATED, weight=2)
def repeated_movement(g: Composer, x: Expression) -> Expression:
    """Two of a kind in a row, which may be merged."""
    op = g.choice("Slice", "Slice", "Gather", "Pad", "Tile", "Expand", "Concat", *REDUCTIONS[:3])
    return g.random(op, g.random(op, x))


@pattern(dtypes=GENERATED, weight=1.5)
def split_and_join(g: Composer, x: Expression) -> Expression:
    axis = g.axis(x)
    if g.chance(0.5):
        other = g.input(*x.shape)
        x, sizes = g.Concat(x, other, axis=axis), [x.shape[axis]] * 2
        if g.chance(0.5):
            return g.Concat(x, g.Slice(x, [0], [g.choice(1, sizes[0], END)], [axis]), axis=axis)
    else:
        sizes = [cut := g.rng.randint(0, x.shape[axis]), x.shape[axis] - cut]
    parts = g.several("Split", 2, x, sizes, axis=axis)
    return g.Concat(*parts[:: g.choice(1, 1, -1)], axis=axis) if g.chance(0.7) else parts[0]


@pattern(dtypes=NUMBERS, weight=2.5)
def pieces_of_an_axis(g: Composer, x: Expression) -> Expression:
    """Gathers and slices that cover an axis between them, as one Split would."""
    axis, start, y = g.axis(x), 0, x
    g.require(1 < x.shape[axis] <= 9)
    while start < x.shape[axis]:
        end = min(start + g.choice(1, 1, 2, 3, 4), x.shape[axis])
        if end == start + 1 and g.chance(0.7):
            y = g.Gather(x, g.choice(start, start, [start], start - x.shape[axis]), axis=axis)
        else:
            y = g.Slice(
                x, [start], [END if end == x.shape[axis] and g.chance(0.3) else end], [axis]
            )
        y, start = g.Abs(y) if g.chance(0.5) else y, end
    return y


@pattern(dtypes=NUMBERS, weight=1.5)
def gathered_range(g: Composer, x: Expression) -> Expression:
    axis, step = g.axis(x), g.choice(1, 1, 2, -1)
    length = x.shape[axis]
    # A limit that the compiler cannot fold keeps the Range in the graph.
    ends = [g.rng.randint(-length * g.choice(0, 0, 1), length - 1) for _ in range(2)]
    start, limit = sorted(ends)[:: 1 if step > 0 else -1]
    operands = [g.index(number) for number in (start, limit + (1 if step > 0 else -1), step)]
    operands[1] = g.fed(operands[1]) if g.chance(0.8) else operands[1]
    return g.Gather(x, g.Range(*operands), axis=axis)


@pattern(shape=lambda g: [g.size(2), g.size(4), 2 * g.size(4), 2 * g.size(4)], dtypes=NUMBERS)
def spelled_space_to_depth(g: Composer, x: Expression) -> Expression:
    phases = [[0, 0], [0, 1], [1, 0], [1, 1]]
    phases = g.rng.sample(phases, 4) if g.chance(0.5) else phases
    ends = g.choice([END, END], x.shape[2:])
    return g.Concat(*(g.Slice(x, phase, ends, [2, 3], [2, 2]) for phase in phases), axis=1)


@pattern(shape=lambda g: [g.size(2), 4 * g.size(3), g.size(4), g.size(4)], weight=0.5)
def channel_shuffle(g: Composer, x: Expression) -> Expression:
    batch, channels, height, width = x.shape
    if g.chance(0.5):
        groups = g.Reshape(x, [batch, 2, channels // 2, height, width])
        return g.Reshape(g.Transpose(groups, perm=[0, 2, 1, 3, 4]), x.shape)
    blocks = g.Reshape(x, [batch, channels // 4, 2, 2, height, width])
    spread = g.Transpose(blocks, perm=[0, 1, 4, 2, 5, 3])
    return g.Reshape(spread, [batch, -1, 2 * height, 2 * width])


@pattern(rank=range(1, 5), dtypes=NUMBERS, weight=2)
def reduced_view(g: Composer, x: Expression) -> Expression:
    """A reduction fused with a view must count in the view's order, not the memory's."""
    y = g.random(g.choice("Transpose", "Transpose", "Slice", "Expand", "Pad", "Concat"), x)
    y = g.random(g.choice("Neg", "Abs", "Relu", "Mul", "Add"), y) if g.chance(0.6) else y
    y = g.Reshape(y, [-1]) if g.chance(0.3) else y
    return g.random(g.choice(*REDUCTIONS, "ArgMax", "ArgMin", "ArgMax", "CumSum", "TopK"), y)


@pattern(dtypes=NUMBERS, weight=3)
def shared_buffer(g: Composer, x: Expression) -> Expression:
    """A tensor, or a view of it, is still needed after a step that could overwrite it."""
    held = g.random(g.choice("Add", "Mul", "Neg", "Relu", "Sub"), x)
    view = g.random(g.choice(*RESHAPES, "Transpose", "Identity", "Expand", "Slice"), held)
    first, second = (held, view)[:: g.choice(1, -1)]
    changed = g.random(g.choice("Add", "Mul", "Sub", "Div", "Relu", "Sigmoid", "ScatterND"), first)
    return g.follow(second, changed)
