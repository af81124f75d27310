"""The gates and experts of recent language models."""

from typing import Any

import numpy as np

from tensorsmith.graphgen.onnx.accuracy import COMPOSITE, Call, Masks
from tensorsmith.graphgen.onnx.arithmetic import Arithmetic
from tensorsmith.graphgen.onnx.definition import reads
from tensorsmith.graphgen.onnx.dtypes import FLOAT32, Array
from tensorsmith.graphgen.onnx.operators.activations import sigmoid
from tensorsmith.graphgen.onnx.operators.microsoft import microsoft
from tensorsmith.graphgen.onnx.operators.normalisation import rms_norm
from tensorsmith.graphgen.onnx.operators.ranking import softmax_along
from tensorsmith.graphgen.onnx.shapes.sizes import Shape
from tensorsmith.graphgen.onnx.site import Site, from_rank
from tensorsmith.graphgen.onnx.values import MODERATE, Custom, Domain, between

_GATED = COMPOSITE.but(single=True)


def _silu(x: Array, fp: Arithmetic) -> Array:
    return fp.approximated(x * sigmoid(x), lambda: np.abs(x))


def scaled_silu(x: Array, scale: Any = None, *, alpha: float, fp: Arithmetic) -> Array:
    return _silu(fp.rounded(x * (alpha if scale is None else scale.reshape(()))), fp)


@microsoft("ScaledSiLU(X: T, scale: T) -> (Y: T)", scaled_silu, _GATED, {"alpha": 1.0}, weight=0.3)
def _scaled_silu(site: Site) -> Shape:
    shape = site.operand().shape
    if site.maybe("scale"):
        site.setting("scale", [], between(-2, 2))
    site.option("alpha", 0.5, -2.0)
    return shape


def gated_add(x: Array, y: Array, gate: Array, fp: Arithmetic) -> Array:
    return fp.add(x, fp.rounded(y * gate))


@microsoft("GatedAdd(X: T, Y: T, gate: T) -> (output: T)", gated_add, _GATED, weight=0.3)
def _gated_add(site: Site) -> Shape:
    shape = site.operand(rank=from_rank(1)).shape
    site.operand(shape=shape)
    site.operand(shape=[*shape[:-1], 1])
    return shape


def gated_rms_norm(
    x: Array, scale: Array, gate: Array, activation: str, epsilon: float, fp: Arithmetic
) -> Array:
    y = rms_norm(x.reshape(*x.shape[:-1], -1, len(scale)), scale, -1, epsilon, fp).reshape(x.shape)
    is_plain = activation == "sigmoid"
    return fp.rounded(
        y * (fp.approximated(sigmoid(gate), lambda: 1) if is_plain else _silu(gate, fp))
    )


@microsoft(
    "GatedRMSNorm(X: T, scale: T, gate: T) -> (Y: T)",
    gated_rms_norm,
    _GATED,
    {"activation": "silu", "epsilon": 1e-5},
    weight=0.4,
)
def _gated_rms_norm(site: Site) -> Shape:
    shape = site.operand(rank=from_rank(1)).shape
    site.operand(shape=[site.divisor_of(shape[-1])])
    site.operand(shape=shape)
    site.option("activation", "silu", "swish", "sigmoid")
    site.option("epsilon", 1e-3, 0.5)
    return shape


_EXPERTS = {"k": 1, "activation_type": "relu", "normalize_routing_weights": 0}


@reads(*_EXPERTS)
def mixture_of_experts(x: Array, routes: Array, *_: Any, call: Call, fp: Arithmetic) -> Array:
    count, activation, is_normalised = map(call.node.get, _EXPERTS)
    first, first_bias, second, second_bias = map(call.operand, range(2, 6))
    if activation not in ("relu", "silu", "identity") or first.shape[1] != second.shape[2]:
        raise NotImplementedError  # it does not say which form of Gelu it takes
    if not 0 < count <= routes.shape[-1]:
        raise ValueError(f"it picks {count} of {routes.shape[-1]} experts")
    shares = softmax_along(routes, -1, fp) * ((-routes).argsort(-1).argsort(-1) < count)
    shares = fp.divided(shares / fp.sum(shares, -1)) if is_normalised else shares

    def layer(values: Array, weights: Array, bias: Any) -> Array:
        y = fp.matmul(values, weights.swapaxes(1, 2))
        return y if bias is None else fp.add(y, bias[:, None])

    inner = layer(x.reshape(1, -1, x.shape[-1]), first, first_bias)
    inner = {"relu": np.maximum(inner, 0), "silu": _silu(inner, fp)}.get(activation, inner)
    return fp.sum(shares.T[..., None] * layer(inner, second, second_bias), 0).reshape(x.shape)


def _has_a_contested_expert(low: Call, high: Call) -> Masks:
    lows, highs, count = low.operands[1], high.operands[1], low.node.get("k")
    least = np.sort(lows, -1)[:, -count, None]
    return ((highs >= least).sum(-1) > count).reshape(*low.operands[0].shape[:-1], 1)


@microsoft(
    """MoE(input: T, router_probs: T, fc1_experts_weights: T, fc1_experts_bias: T,
    fc2_experts_weights: T, fc2_experts_bias: T) -> (output: T)""",
    mixture_of_experts,
    _GATED.but(steps=_has_a_contested_expert, undefined=lambda c: _has_a_contested_expert(c, c)),
    _EXPERTS,
    {"T": (FLOAT32,)},
)
def _mixture_of_experts(site: Site) -> Shape:
    shape = site.operand(rank=(2, 3), domain=MODERATE).shape
    tokens, hidden = shape[0] if len(shape) == 2 else shape[0] * shape[1], shape[-1]
    experts, inner, weights = site.choice((1, 2, 4, 5)), site.size(1, 9), Domain(-1, 1)
    site.operand(
        shape=[tokens, experts], domain=Custom(make=lambda rng, its: rng.normal(0, 2, its))
    )
    site.operand(shape=[experts, inner, hidden], domain=weights)
    site.optional_operand("fc1_experts_bias", shape=[experts, inner], domain=weights)
    site.operand("fc2_experts_weights", shape=[experts, hidden, inner], domain=weights)
    site.optional_operand("fc2_experts_bias", shape=[experts, hidden], domain=weights)
    site.attribute("k", site.choice(range(1, experts + 1)))
    site.attribute("activation_type", site.choice(("relu", "silu", "identity")))
    site.flag("normalize_routing_weights")
    return shape
