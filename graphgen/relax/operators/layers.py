"""Products, normalisations, attention and losses."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tensorsmith.graphgen.relax.builder import FLOATS, Arguments, FunctionBuilder, Var, call
from tensorsmith.graphgen.relax.operators.reductions import Axes, listed
from tensorsmith.graphgen.relax.registry import define, operator
from tensorsmith.graphgen.relax.sizes import least
from tensorsmith.graphgen.relax.syntax import NoMeaning
from tensorsmith.graphgen.relax.tracing import RelaxTensor, Tracer, require

MULTIPLIED = (*FLOATS, "int32", "int64")
WIDER = {"float16": "float32", "float32": "float64", "int32": "int64"}
EPSILONS = (2**-10, 0.125)  # which every float holds exactly


@operator("matmul", weight=3)
def matmul(
    g: Tracer, x1: RelaxTensor, x2: RelaxTensor, out_dtype: str | None = None
) -> RelaxTensor:
    return x1.to(out_dtype) @ x2.to(out_dtype)


@matmul.rule
def _matmul(b: FunctionBuilder) -> Arguments:
    x = b.tensor(MULTIPLIED, range(1, 5))
    batch = [b.choice(size, 1) for size in x.shape[b.rng.randint(0, 2) : -2]]
    shape = b.choice([x.shape[-1]], *[[*batch, x.shape[-1], b.size()]] * 4)
    return call(x, b.like(x.dtype, shape), out_dtype=b.choice(None, None, WIDER.get(x.dtype)))


@operator("linear")
def linear(
    g: Tracer, data: RelaxTensor, weight: RelaxTensor, bias: RelaxTensor | None = None
) -> RelaxTensor:
    require(weight.rank <= 2)
    y = data @ g.Transpose(weight)
    return y + bias if bias else y


@linear.rule
def _linear(b: FunctionBuilder) -> Arguments:
    x, width = b.tensor(MULTIPLIED, range(1, 4)), b.size()
    return call(x, b.like(x.dtype, [width, x.shape[-1]]), bias=b.maybe(b.like(x.dtype, [width])))


define(
    "outer",
    lambda g, x1, x2: g.Einsum(x1, x2, equation="i,j->ij"),
    lambda b: call(x := b.tensor(MULTIPLIED, [1]), b.like(x.dtype, [b.size()])),
    0.3,
)


@operator("einsum")
def einsum(g: Tracer, operands: Sequence[RelaxTensor], subscripts: str) -> RelaxTensor:
    return g.Einsum(*operands, equation=subscripts)


@einsum.rule
def _einsum(b: FunctionBuilder) -> Arguments:
    x = b.tensor(MULTIPLIED, range(1, 4))
    size, terms, operands = dict(zip("ijk", x.shape, strict=False)), ["ijk"[: x.rank]], [x]
    if b.chance(0.7):
        size["l"] = b.size()
        terms.append("".join(b.rng.choices([*size], k=b.rng.randint(1, 3))))
        operands.append(b.like(x.dtype, [size[letter] for letter in terms[1]]))
    used = sorted(set("".join(terms)))
    result = "->" + "".join(b.rng.sample(used, b.rng.randint(0, len(used))))
    return call(tuple(operands), ",".join(terms) + b.choice(result, result, ""))


def _along(parameter: RelaxTensor, axes: Sequence[int], x: RelaxTensor) -> RelaxTensor:
    """A parameter with one axis for each of `axes`, made to broadcast against `x`."""
    own = [axis % x.rank for axis in axes]
    require(parameter.shape == tuple(x.shape[axis] for axis in own))
    shape = [size if axis in own else 1 for axis, size in enumerate(x.shape)]
    return parameter.moved(lambda at: at.transpose(np.argsort(own)).reshape(shape))


def _normalised(x: RelaxTensor, axes: Sequence[int], epsilon: float) -> RelaxTensor:
    """By ONNX's own operator, whose error allows for both formulas of the variance."""
    own = sorted(axis % x.rank for axis in axes)
    order = [*(axis for axis in range(x.rank) if axis not in own), *own]
    rows = x.g.Transpose(x, perm=order)
    ones = x.g.filled(rows.shape[-len(own) :], 1, x.dtype)
    y = x.g.LayerNormalization(rows, ones, axis=-len(own), epsilon=epsilon)
    return x.g.Transpose(y, perm=np.argsort(order).tolist())


def _affine(
    y: RelaxTensor, gamma: RelaxTensor, beta: RelaxTensor, axes: Sequence[int], **flags: bool
) -> RelaxTensor:
    require(flags.keys() <= {"center", "scale"})
    y = y * _along(gamma, axes, y) if flags.get("scale", True) else y
    return y + _along(beta, axes, y) if flags.get("center", True) else y


def _settings(b: FunctionBuilder) -> dict[str, Any]:
    flags = {name: False for name in ("center", "scale") if b.chance(0.1)}
    return {"epsilon": b.choice(*EPSILONS), **flags}


def _parameters(b: FunctionBuilder, x: Var, axes: Sequence[int], count: int = 2) -> list[Var]:
    return [b.like(x.dtype, [x.shape[axis] for axis in axes]) for _ in range(count)]


@operator("nn.layer_norm")
def layer_norm(
    g: Tracer,
    x: RelaxTensor,
    gamma: RelaxTensor,
    beta: RelaxTensor,
    axes: Axes,
    epsilon: float = 1e-5,
    **flags: Any,
) -> RelaxTensor:
    own = listed(axes, x.rank)
    return _affine(_normalised(x, own, epsilon), gamma, beta, own, **flags)


@layer_norm.rule
def _layer_norm(b: FunctionBuilder) -> Arguments:
    axes = b.axes(x := b.tensor(FLOATS, range(1, 5)))
    return call(x, *_parameters(b, x, axes), axes, **_settings(b))


@operator("nn.rms_norm")
def rms_norm(
    g: Tracer, x: RelaxTensor, weight: RelaxTensor, axes: Axes = -1, epsilon: float = 1e-5
) -> Any:
    own = listed(axes, x.rank)
    return x / g.Sqrt(g.ReduceMean(x * x, own) + epsilon) * _along(weight, own, x)


@rms_norm.rule
def _rms_norm(b: FunctionBuilder) -> Arguments:
    axes = b.axes(x := b.tensor(FLOATS, range(1, 5)))[: b.choice(1, 1, 1, 4)]
    return call(x, *_parameters(b, x, axes, 1), axes, epsilon=b.choice(*EPSILONS))


@operator("nn.group_norm")
def group_norm(
    g: Tracer,
    x: RelaxTensor,
    gamma: RelaxTensor,
    beta: RelaxTensor,
    num_groups: int,
    channel_axis: int,
    axes: list[int],
    epsilon: float = 1e-5,
    **flags: Any,
) -> RelaxTensor:
    channel, shape = channel_axis % x.rank, list(x.shape)
    grouped = g.Reshape(x, [*shape[:channel], num_groups, -1, *shape[channel + 1 :]])
    own = [channel + 1, *(axis % x.rank + (axis % x.rank > channel) for axis in axes)]
    y = g.Reshape(_normalised(grouped, own, epsilon), shape)
    return _affine(y, gamma, beta, [channel], **flags)


def _channel_and_space(b: FunctionBuilder, x: Var) -> tuple[int, list[int]]:
    channel = b.choice(1, 1, x.rank - 1, -1)
    return channel, [axis for axis in range(1, x.rank) if axis != channel % x.rank]


@group_norm.rule
def _group_norm(b: FunctionBuilder) -> Arguments:
    channel, axes = _channel_and_space(b, x := b.tensor(FLOATS, (3, 4)))
    count = b.static(x.shape[channel])
    groups = b.choice(*(groups for groups in range(1, count + 1) if count % groups == 0))
    return call(x, *_parameters(b, x, [channel]), groups, channel, axes, **_settings(b))


@operator("nn.instance_norm", weight=0.5)
def instance_norm(
    g: Tracer,
    x: RelaxTensor,
    gamma: RelaxTensor,
    beta: RelaxTensor,
    channel_axis: int,
    axes: list[int],
    epsilon: float = 1e-5,
    **flags: Any,
) -> RelaxTensor:
    return _affine(_normalised(x, axes, epsilon), gamma, beta, [channel_axis], **flags)


@instance_norm.rule
def _instance_norm(b: FunctionBuilder) -> Arguments:
    channel, axes = _channel_and_space(b, x := b.tensor(FLOATS, (3, 4)))
    return call(x, *_parameters(b, x, [channel]), channel, axes, **_settings(b))


@operator("nn.batch_norm")
def batch_norm(
    g: Tracer,
    x: RelaxTensor,
    *parameters: RelaxTensor,
    axis: int,
    epsilon: float,
    training: bool,
    momentum: float = 0.1,
    **flags: Any,
) -> list[RelaxTensor]:
    if training:
        raise NoMeaning("there is no reference for its training mode")
    gamma, beta, mean, spread = parameters
    y = (x - _along(mean, [axis], x)) / g.Sqrt(_along(spread, [axis], x) + epsilon)
    return [_affine(y, gamma, beta, [axis], **flags), mean, spread]


@batch_norm.rule
def _batch_norm(b: FunctionBuilder) -> Arguments:
    axis = b.axis(x := b.tensor(FLOATS, range(2, 5)))
    spread = b.new(x.dtype, [x.shape[axis]], lambda shape: b.data.integers(1, 9, shape) / 4)
    return call(x, *_parameters(b, x, [axis], 3), spread, axis=axis, training=False, **_settings(b))


@operator("nn.attention")
def attention(
    g: Tracer,
    query: RelaxTensor,
    key: RelaxTensor,
    value: RelaxTensor,
    bias: RelaxTensor | None = None,
    scale: RelaxTensor | None = None,
    causal_mask: str | None = None,
    window_size: None = None,
) -> RelaxTensor:
    if window_size is not None:
        raise NoMeaning("there is no reference for its window")
    q, k, v = (x.transposed("BSNH", "BNSH") for x in (query, key, value))
    factor = scale.to(q.dtype) if isinstance(scale, RelaxTensor) else scale or q.shape[-1] ** -0.5
    scores = (q @ k.transposed("BNSH", "BNHS")) * factor
    scores = scores + bias if bias else scores
    if causal_mask:
        rows, columns = scores.shape[-2:]
        require(rows <= columns)
        offset = {"TopLeft": 0, "BottomRight": columns - rows}[causal_mask]
        is_seen = g.constant(np.tri(rows, columns, offset), "bool")
        scores = g.Where(is_seen, scores, g.constant(np.finfo(q.dtype).min / 2, q.dtype))
    return (g.Softmax(scores, axis=-1) @ v).transposed("BNSH", "BSNH")


define("nn.attention_bias", attention.meaning)  # as TVM prints it


@attention.rule
def _attention(b: FunctionBuilder) -> Arguments:
    q, length = b.tensor(("float16", "float32"), [4]), b.size()
    batch, rows, heads, width = q.shape
    k, v = (b.like(q.dtype, [batch, length, heads, each]) for each in (width, b.size()))
    bias = b.like(q.dtype, [batch, heads, rows, length]) if b.chance(0.3) else None
    mask, scale = b.maybe("TopLeft", "BottomRight"), b.maybe(Var("T.float32(0.25)"))
    return call(q, k, v, bias=bias, scale=scale, causal_mask=mask)


@operator("nn.nll_loss", weight=0.5)
def nll_loss(
    g: Tracer, predictions: RelaxTensor, targets: RelaxTensor, weights: Any = None, **settings: Any
) -> RelaxTensor:
    return g.NegativeLogLikelihoodLoss(predictions, targets.elements, weights, **settings)


@nll_loss.rule
def _nll_loss(b: FunctionBuilder) -> Arguments:
    x = b.tensor(FLOATS, range(2, 5))
    targets = b.indices([x.shape[0], *x.shape[2:]], least(x.shape[1]))
    weights = b.maybe(b.like(x.dtype, x.shape[1:2]))
    reduction, ignored = b.maybe("sum", "none"), b.maybe(0, 1)
    return call(x, targets, weights=weights, reduction=reduction, ignore_index=ignored)
