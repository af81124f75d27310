"""Normalisations, spelled out, and with what surrounds them in a transformer."""

from tensorsmith.graphgen.onnx.building.composer import Composer, Expression
from tensorsmith.graphgen.onnx.dtypes import FLOAT16, FLOAT32, to_code
from tensorsmith.graphgen.onnx.patterns import pattern
from tensorsmith.graphgen.onnx.values import POSITIVE


def _trailing_axes(g: Composer, x: Expression) -> list[int]:
    count = 1 if g.chance(0.7) else g.rng.randint(1, x.rank)
    return list(range(-count, 0) if g.chance(0.7) else range(x.rank - count, x.rank))


def _epsilon(g: Composer) -> float:
    return g.choice(1e-5, 1e-5, 1e-3, 0.25)


def _square(g: Composer, x: Expression) -> Expression:
    return x**2 if g.chance(0.9) else x * x


def _widened(g: Composer, x: Expression) -> Expression:
    """Half precision is often normalised in float32."""
    if x.dtype == FLOAT16 and g.chance(0.6):
        g.dtype = FLOAT32
        return g.Cast(x, to=to_code(FLOAT32))
    return x


def _like(g: Composer, y: Expression, x: Expression) -> Expression:
    g.dtype = x.dtype
    return y if y.dtype == x.dtype else g.Cast(y, to=to_code(x.dtype))


@pattern(weight=3)
def layer_norm(g: Composer, x: Expression) -> Expression:
    axes, wide = _trailing_axes(g, x), _widened(g, x)
    mean = g.ReduceMean(wide, axes=axes)
    centred = wide - mean
    numerator = wide - mean if g.chance(0.2) else centred
    spread = g.Sqrt(g.ReduceMean(_square(g, centred), axes=axes) + _epsilon(g))
    sizes = x.shape[-len(axes) :]
    return _like(g, numerator / spread, x) * g.weights(*sizes) + g.weights(*sizes)


@pattern(weight=2)
def rms_norm(g: Composer, x: Expression) -> Expression:
    axes, wide = _trailing_axes(g, x), _widened(g, x)
    root = g.Sqrt(g.ReduceMean(_square(g, wide), axes=axes) + _epsilon(g))
    scaled = wide / root if g.chance(0.8) else wide * g.Reciprocal(root)
    return _like(g, scaled, x) * g.weights(*x.shape[-len(axes) :])


def normalised(g: Composer, x: Expression) -> Expression:
    if g.opset < 17 or g.chance(0.1):
        return layer_norm(g, x)
    if g.chance(0.3):
        return g.random("LayerNormalization", x)
    return g.LayerNormalization(x, g.bias(x), g.bias(x), axis=-1, epsilon=_epsilon(g))


@pattern(rank=[3], weight=2)
def skip_layer_norm(g: Composer, x: Expression) -> Expression:
    skip = g.input(*x.shape)
    if g.chance(0.3):
        x = x @ g.weights(x.shape[-1], x.shape[-1])
    return normalised(g, (x + g.bias(x) if g.chance(0.6) else x) + skip)


@pattern(rank=[3], weight=0.7, symbolic=True)
def skip_layer_norm_after_bias(g: Composer, x: Expression) -> Expression:
    """The bias of a batched product, which cannot become a Gemm."""
    hidden = g.size()
    projected = x @ g.operand(x.shape[0], x.shape[-1], hidden) + g.weights(hidden)
    skip = g.input(*g.choice(projected.shape, [1, *projected.shape[1:]], projected.shape[1:]))
    return normalised(g, projected + skip if g.chance(0.5) else skip + projected)


@pattern(shape=lambda g: [g.size(3), 2 * g.size(4), g.size(5), g.size(5)], weight=0.4)
def spelled_group_norm(g: Composer, x: Expression) -> Expression:
    grouped = g.Reshape(x, [0, 2, -1])
    standard = g.InstanceNormalization(grouped, [1, 1], [0, 0], epsilon=_epsilon(g))
    channels = (x.shape[1], 1, 1)
    return g.Reshape(standard, g.Shape(x)) * g.weights(*channels) + g.weights(*channels)


def batch_norm(g: Composer, x: Expression) -> Expression:
    g.require(x.rank > 1)
    if g.chance(0.3):
        return g.random("BatchNormalization", x)
    scale, bias, mean = (g.weights(x.shape[1]) for _ in range(3))
    variance = g.weights(x.shape[1], domain=POSITIVE)
    return g.BatchNormalization(x, scale, bias, mean, variance, epsilon=_epsilon(g))
