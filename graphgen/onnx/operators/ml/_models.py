"""What the models share: rows of features, scores, their transforms, and labels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tensorsmith.graphgen.onnx.accuracy import Accuracy, Call, Masks
from tensorsmith.graphgen.onnx.arithmetic import PLAIN, Arithmetic
from tensorsmith.graphgen.onnx.definition import Kernel, Rule, operator, reads
from tensorsmith.graphgen.onnx.dtypes import FLOAT32, FLOAT64, INT64, STRING, Array, roundoff
from tensorsmith.graphgen.onnx.graph import Node
from tensorsmith.graphgen.onnx.operators.activations import sigmoid
from tensorsmith.graphgen.onnx.operators.ranking import softmax_along
from tensorsmith.graphgen.onnx.schemas import ML, schema_of
from tensorsmith.graphgen.onnx.shapes.sizes import Dim
from tensorsmith.graphgen.onnx.site import Site
from tensorsmith.graphgen.onnx.values import Domain

TRANSFORMS = ("NONE", "SOFTMAX", "LOGISTIC", "SOFTMAX_ZERO", "PROBIT")  # by TreeEnsemble's codes
FEATURES = Domain(-1e4, 1e4)
SINGLE_RANGE = 1e18  # runtimes compute in float32 whatever the dtype, and may take a square
_ZERO = 1e-7  # SOFTMAX_ZERO takes anything smaller for zero


@dataclass
class Scores:
    """A model's answer before its transform, with one row for each row of features."""

    values: Array
    slack: Any  # how far each may be from that, by rounding and by the features' own range
    labels: Array | None = None
    open_values: Any = False  # where they are undefined or next to a step
    open_labels: Any = False


# Takes the node, the features, how far each of those may be off, and the arithmetic.
Model = Callable[[Node, Array, Any, Arithmetic], Scores]


def numbers(node: Node, name: str, count: int | None = None) -> Array:
    """A list of floats, which some operators also take as a tensor. It must have `count`."""
    given = node.attributes.get(f"{name}_as_tensor", node.attributes.get(name, ()))
    values = np.asarray(given, FLOAT64).ravel()
    if count is not None and len(values) != count:
        raise ValueError(f"{name} has {len(values)} values, and needs {count}")
    return values


def one_of(node: Node, prefix: str) -> Array:
    """The one list among the attributes so named: of integers, floats or strings."""
    given = [x for name, x in node.attributes.items() if name.startswith(prefix) and np.size(x)]
    if len(given) != 1:
        raise ValueError(f"it needs exactly one of the attributes {prefix}*")
    return np.asarray(given[0], STRING if isinstance(np.ravel(given[0])[0], str) else None).ravel()


def rounding(magnitude: Any, terms: int) -> Any:
    """A generous bound for a sum in float32, from the sum of its terms' absolute values."""
    return (8 + 2 * terms) * roundoff(FLOAT32) * magnitude


def transform_of(node: Node) -> str:
    name = node.get("post_transform")
    name = TRANSFORMS[name] if isinstance(name, int) else name
    if name not in TRANSFORMS:
        raise ValueError(f"{name!r} is no post_transform")
    return str(name)


def _transformed(x: Array, transform: str, fp: Arithmetic) -> Array:
    if transform == "LOGISTIC":
        return fp.approximated(sigmoid(x), lambda: 1)
    if transform == "PROBIT":
        from scipy import special  # a quarter of a second to import

        y = special.ndtri(x)
        # Both implementations use Winitzki's formula, which has not quite three digits.
        return fp.disturb(y, lambda: (1e-3 * np.abs(y) + 5e-4) / fp.roundoff)
    if transform == "NONE":
        return x
    shown = np.where(np.abs(x) <= _ZERO, -np.inf, x) if transform == "SOFTMAX_ZERO" else x
    y = softmax_along(shown, -1, fp)
    y = np.where(np.isneginf(shown).all(-1, keepdims=True), 0, y)
    return fp.disturb(y, lambda: 2)  # a fast exponential's error is absolute


def _open_after(scores: Scores, transform: str) -> Array:
    x, slack = scores.values, scores.slack
    mask = np.broadcast_to(scores.open_values, x.shape)
    if transform == "PROBIT":
        return np.asarray(mask | (np.abs(x - 0.5) + slack > 0.5 - 1e-4))
    if transform == "SOFTMAX_ZERO":
        is_zero = np.abs(x) + slack == 0
        mask = mask | ~is_zero & (np.abs(x) <= slack + 2 * _ZERO) | is_zero.all(-1, keepdims=True)
        # Its zeros take part in the shift, so scores far below them all underflow.
        mask = mask | (np.where(is_zero, -np.inf, x).max(-1, keepdims=True) < -80)
    if transform.startswith("SOFTMAX"):
        return np.asarray(mask.any(-1, keepdims=True) | (x.shape[1] == 1))
    return mask


def with_top_class(scores: Scores, node: Node) -> Scores:
    """Each row's label is that of its highest score. Nothing says who wins a tie."""
    x, labels = scores.values, one_of(node, "classlabels")
    if len(labels) != x.shape[1]:
        raise ValueError(f"it has {len(labels)} labels for {x.shape[1]} scores")
    least = (x - scores.slack).max(-1, keepdims=True)
    contested = (x + scores.slack >= least).sum(-1) > 1
    if transform_of(node) == "SOFTMAX_ZERO":  # a zero may then be first before it, and last after
        contested |= (np.abs(x.max(-1)) <= 2 * _ZERO) & (x.shape[1] > 1)
    scores.labels, scores.open_labels = labels[x.argmax(-1)], scores.open_labels | contested
    return scores


def of_two_classes(scores: Scores, node: Node) -> Scores:
    """One score stands for the second of two classes, as exporters write it.

    The first gets its opposite or its complement, which only the logistic function makes the same.
    """
    x, transform = scores.values, transform_of(node)
    both = Scores(np.concatenate([-x, x], 1), scores.slack, None, False, scores.open_labels)
    both.open_values = scores.open_values | np.array([transform != "LOGISTIC", False])
    return with_top_class(both, node)


def _rows(x: Array) -> Array:
    if x.ndim not in (1, 2):
        raise ValueError(f"its features have rank {x.ndim}, and not 1 or 2")
    return np.atleast_2d(x.astype(FLOAT64))


def _by_result(call: Call, values: Any, labels: Any) -> Masks:
    return (labels, values) if "Classifier" in call.node.op else values


def _reaches_its_row(call: Call, poisoned: Sequence[Array]) -> Masks:
    rows = np.asarray(np.atleast_2d(poisoned[0]).any(-1))
    return _by_result(call, rows[:, None], rows)


def model(
    name: str, scores_of: Model, compares: bool = False, **traits: Any
) -> Callable[..., Rule]:
    """`operator`, for a model. One that only `compares` features takes any, and NaN as missing."""

    def kernel(x: Array, call: Call, fp: Arithmetic) -> Any:
        scores = scores_of(call.node, _rows(x), 0.0, fp)
        y = _transformed(scores.values, transform_of(call.node), fp)
        return _by_result(call, y, scores.labels)

    def unsure(low: Call, high: Call) -> Masks:
        lows, highs = _rows(low.operands[0]), _rows(high.operands[0])
        radius = np.where(lows < highs, (highs - lows) / 2, 0)
        if low.dtypes[0].kind == "i":  # it may be read as a float32
            radius = radius + np.abs(lows - lows.astype(FLOAT32))
        scores = scores_of(
            low.node, np.where(lows < highs, (lows + highs) / 2, lows), radius, PLAIN
        )
        is_vast = np.asarray((np.abs(highs) > SINGLE_RANGE).any(-1) & (not compares))
        values = _open_after(scores, transform_of(low.node)) | is_vast[:, None]
        return _by_result(low, values, scores.open_labels | is_vast)

    accuracy = Accuracy(
        reach=_reaches_its_row,
        undefined=lambda call: unsure(call, call),
        steps=unsure,
        single=True,
        finite_only=not compares,
        ignores=(lambda call: call.operands[0] != call.operands[0]) if compares else None,
        overflows=False,
    )
    return operator(
        name, reading_all(name, kernel), accuracy, strings=True, parallel=True, **traits
    )


def reading_all(op: str, kernel: Kernel) -> Kernel:
    """Declares that the kernel knows the attributes of every version up to 5."""
    schemas = filter(None, (schema_of(op, version, ML) for version in range(1, 6)))
    return reads(*(name for schema in schemas for name in schema.attributes))(kernel)


def random_features(site: Site, domain: Domain = FEATURES) -> tuple[Dim, int]:
    """The operand. Gives the numbers of its rows and of its features."""
    rows, columns = site.operand(rank=[2], domain=domain).shape
    site.require(columns <= 160)
    return rows, site.fixed(columns)


def random_floats(site: Site, count: int, low: float = -1, high: float = 1) -> Array:
    """Now and then on a grid, so that sums are exact and a repro is short."""
    values = site.context.data.uniform(low, high, count)
    return np.round(values * 64) / 64 if site.chance(0.5) else values


def random_transform(site: Site, among: Sequence[str] = TRANSFORMS) -> str:
    name = site.choice(("NONE", "LOGISTIC", *among))
    value = TRANSFORMS.index(name) if site.schema.name == "TreeEnsemble" else name
    if name != "NONE" or site.chance(0.5):
        site.attribute("post_transform", value)
    return name


def random_labels(site: Site, count: int) -> None:
    site.types["T2"] = STRING if site.context.has_strings and site.chance(0.8) else INT64
    if site.types["T2"] == STRING:
        site.attribute("classlabels_strings", [f"class {at}" for at in range(count)][::-1])
        return
    name = "classlabels_ints" if site.schema.has("classlabels_ints") else "classlabels_int64s"
    site.attribute(
        name, range(count) if site.chance(0.5) else site.rng.sample(range(-3, 40), count)
    )
