"""Convolutions and pools, with their neighbours and their layouts."""

from tensorsmith.graphgen.onnx.building.composer import Composer, Expression
from tensorsmith.graphgen.onnx.dtypes import FLOATS, INT8, UINT8
from tensorsmith.graphgen.onnx.patterns import pattern
from tensorsmith.graphgen.onnx.patterns.activations import activation
from tensorsmith.graphgen.onnx.patterns.normalisations import batch_norm
from tensorsmith.graphgen.onnx.values import between

IMAGES = (3, 4, 5)
TO_LAST, TO_FIRST = [0, 2, 3, 1], [0, 3, 1, 2]


def _per_channel(g: Composer, y: Expression) -> Expression:
    return g.weights(*[1] * g.choice(0, 1), y.shape[1], *[1] * (y.rank - 2))


def _epilogue(g: Composer, y: Expression) -> Expression:
    return g.choice(
        lambda: y + _per_channel(g, y),
        lambda: y * (_per_channel(g, y) if g.chance(0.7) else g.weights()),
        lambda: batch_norm(g, y),
        lambda: activation(g, y),
        lambda: activation(g, y),
        lambda: activation(g, y + g.input(*y.shape)),
    )()


@pattern(rank=IMAGES, weight=4)
def conv_and_more(g: Composer, x: Expression) -> Expression:
    y = g.random("Conv" if g.chance(0.9) else "ConvTranspose", x)
    for _ in range(g.choice(1, 1, 2)):
        y = _epilogue(g, y)
    return y


@pattern(rank=IMAGES, dtypes=(*FLOATS, INT8, UINT8), weight=2.5)
def padded_window(g: Composer, x: Expression) -> Expression:
    sides = [[0, 0, *(g.choice(0, 1, 1, 2) for _ in x.shape[2:])] for _ in range(2)]
    padded = g.Pad(x, sides[0] + sides[1], *([0] if g.chance(0.4) else []))
    return g.random(g.choice("Conv", "MaxPool", "AveragePool", "AveragePool", "LpPool"), padded)


def _blocked_shape(g: Composer) -> list[int]:
    """Channels that fill vector registers, as blocked layouts want them."""
    return [g.choice(1, 1, 2), g.choice(1, 3, 4, 8, 8, 12, 16, 16), g.size(5), g.size(5)]


def _blocked_conv(g: Composer, x: Expression, filters: int | None = None) -> Expression:
    g.require(x.rank == 4)
    channels, side = x.shape[1], g.choice(1, 1, 3)
    group = channels if filters in (None, channels) and g.chance(0.2) else 1
    filters = channels if group > 1 else filters or g.choice(3, 8, 8, 12, 16)
    weights = g.weights(filters, channels // group, side, side, domain=between(-1, 1))
    bias = [g.weights(filters)] if g.chance(0.6) else []
    return g.Conv(x, weights, *bias, group=group, pads=[side // 2] * 4)


@pattern(shape=_blocked_shape, weight=4)
def blocked_network(g: Composer, x: Expression) -> Expression:
    """What follows a convolution stays in its layout, if the optimiser knows how."""

    def beside(y: Expression) -> Expression:
        return _blocked_conv(g, x, y.shape[1])

    pools = ("MaxPool", "AveragePool", "GlobalAveragePool", "GlobalMaxPool")
    steps = (
        lambda y: _blocked_conv(g, y),
        lambda y: g.random("Conv", y),
        lambda y: _epilogue(g, y),
        lambda y: g.random(g.choice(*pools), y),
        lambda y: g.node(g.choice("Add", "Add", "Sum", "Mul"), y, beside(y)),
        lambda y: y * g.Sigmoid(g.GlobalAveragePool(y)),
        lambda y: y + g.GlobalMaxPool(beside(y)),
        lambda y: g.Concat(y, beside(y), axis=g.choice(1, 1, -3, 2)),
        lambda y: g.random("Resize", y),
        lambda y: _upsampled(g, y),
        lambda y: g.Transpose(y, perm=TO_LAST),
    )
    y = g.choice(*steps[:1] * 4, steps[3])(x)
    for _ in range(g.choice(1, 1, 2, 3)):
        y = g.choice(*steps)(y)
    return y


def _upsampled(g: Composer, x: Expression) -> Expression:
    g.require(x.rank == 4)
    factors = [1, 1, g.choice(1, 2, 3), g.choice(2, 2, 3)]
    size = {"scales": factors}
    if g.chance(0.4):
        size = {"sizes": [n * factor for n, factor in zip(x.shape, factors, strict=True)]}
    mode = g.choice("nearest", "linear")
    coordinates = g.choice("asymmetric", "asymmetric", "half_pixel", "align_corners")
    rounding = {"nearest_mode": "floor"} if mode == "nearest" and g.chance(0.7) else {}
    return g.Resize(x, **size, mode=mode, coordinate_transformation_mode=coordinates, **rounding)


@pattern(rank=[4], weight=1.5)
def channels_last_network(g: Composer, x: Expression) -> Expression:
    y = g.random(g.choice("Conv", "Conv", "MaxPool", "AveragePool"), g.Transpose(x, perm=TO_FIRST))
    return g.Transpose(_epilogue(g, y) if g.chance(0.5) else y, perm=TO_LAST)


@pattern(rank=[4], weight=3)
def conv_and_any(g: Composer, x: Expression) -> Expression:
    """A change of layout must be carried through every operator that follows."""
    return g.follow(g.random("Conv", x))


@pattern(rank=[4], weight=0.5)
def parallel_convs(g: Composer, x: Expression) -> Expression:
    return g.Concat(*(_epilogue(g, _blocked_conv(g, x)) for _ in range(2)), axis=1)
