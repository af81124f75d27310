"""Support vector machines, laid out as libsvm stores them."""

from itertools import combinations
from typing import Any

import numpy as np

from tensorsmith.graphgen.onnx.arithmetic import Arithmetic
from tensorsmith.graphgen.onnx.dtypes import Array
from tensorsmith.graphgen.onnx.graph import Node
from tensorsmith.graphgen.onnx.operators.activations import sigmoid
from tensorsmith.graphgen.onnx.operators.ml._models import (
    Scores,
    model,
    numbers,
    one_of,
    random_features,
    random_floats,
    random_labels,
    random_transform,
    rounding,
    transform_of,
    with_top_class,
)
from tensorsmith.graphgen.onnx.operators.ml.linear import affine, coefficients
from tensorsmith.graphgen.onnx.shapes.sizes import Shape
from tensorsmith.graphgen.onnx.site import Site
from tensorsmith.graphgen.onnx.values import Domain

_COUPLING_ERROR = 0.005  # of a probability: libsvm stops iterating at a residual of about that


def _kernels(node: Node, x: Array, radius: Any, count: int, fp: Arithmetic) -> Scores:
    """Between each row and each support vector."""
    vectors, kind = (
        coefficients(node, count, x.shape[1], "support_vectors"),
        node.get("kernel_type"),
    )
    gamma, offset, degree = (
        numbers(node, "kernel_params", 3) if node.get("kernel_params") else [0] * 3
    )
    if kind == "LINEAR":
        return affine(x, radius, vectors, 0.0, fp)
    if kind == "RBF":
        # The distance may be expanded into squares and a product, which then cancel.
        squares = (x * x).sum(1, keepdims=True) + (vectors * vectors).sum(1)
        distances = np.stack([np.square(x - vector).sum(1) for vector in vectors], 1)
        moved = np.sqrt(np.square(np.broadcast_to(radius, x.shape)).sum(1, keepdims=True))
        slack = rounding(2 * squares, x.shape[1]) + moved * (2 * np.sqrt(distances) + moved)
        distances = fp.summed(distances, lambda: 2 * squares, x.shape[1])
        inner = Scores(fp.rounded(-gamma * distances), abs(gamma) * slack)
    else:
        inner = affine(x, radius, gamma * vectors, offset, fp)
    functions: dict[str, Any] = {"RBF": np.exp, "SIGMOID": np.tanh, "POLY": lambda t: t**degree}
    if kind not in functions:
        raise ValueError(f"{kind!r} is no kernel_type")
    y, *ends = (functions[kind](inner.values + side * inner.slack) for side in (0, -1, 1))
    floor = degree * np.abs(y) if kind == "POLY" else 1
    slack = np.maximum(*(np.abs(end - y) for end in ends)) + rounding(np.abs(y) + floor, 4)
    is_fractional = kind == "POLY" and degree % 1 != 0  # onnx.reference truncates it
    return Scores(fp.approximated(y, lambda: floor), slack, open_values=is_fractional)


def _decisions(node: Node, x: Array, radius: Any, weights: Array, fp: Arithmetic) -> Scores:
    """`weights` has a row for each decision, and a column for each support vector."""
    kernels = _kernels(node, x, radius, weights.shape[1], fp)
    scores = affine(kernels.values, kernels.slack, weights, numbers(node, "rho", len(weights)), fp)
    scores.open_values = scores.open_labels = kernels.open_values
    return scores


def svm_regressor(node: Node, x: Array, radius: Any, fp: Arithmetic) -> Scores:
    if count := node.get("n_supports"):
        scores = _decisions(node, x, radius, coefficients(node, 1, count), fp)
    else:
        scores = affine(x, radius, coefficients(node, 1, x.shape[1]), numbers(node, "rho", 1), fp)
    if not node.get("one_class"):
        return scores
    is_open = (np.abs(scores.values) <= scores.slack) | (transform_of(node) != "NONE")
    return Scores(np.where(scores.values > 0, 1.0, -1.0), 0.0, None, is_open | scores.open_values)


def _coupled(wins: Array, pairs: Array, classes: int) -> Array:
    """The probabilities that best fit those of each pair: Wu, Lin and Weng's second method."""
    terms = np.zeros((len(wins), len(pairs), classes))
    terms[:, np.arange(len(pairs)), pairs[:, 0]] = 1 - wins
    terms[:, np.arange(len(pairs)), pairs[:, 1]] = -wins
    is_finite = np.asarray(np.isfinite(wins).all(1, keepdims=True))
    system = np.where(is_finite[..., None], terms.swapaxes(1, 2) @ terms + 1, np.eye(classes))
    solution = np.linalg.solve(system, np.ones((len(wins), classes, 1)))[..., 0]
    return np.where(is_finite, solution / solution.sum(1, keepdims=True), np.nan)


def _one_against_one(node: Node, counts: list[int], pairs: Array) -> Array:
    """A vector's coefficient against each other class stands in that class's row, less its own."""
    owners = np.repeat(np.arange(len(counts)), counts)
    table = coefficients(node, len(counts) - 1, len(owners))
    return np.stack([(owners == i) * table[j - 1] + (owners == j) * table[i] for i, j in pairs])


def svm_classifier(node: Node, x: Array, radius: Any, fp: Arithmetic) -> Scores:
    labels, counts = one_of(node, "classlabels"), node.get("vectors_per_class", [])
    if not sum(counts):
        rho = numbers(node, "rho")
        scores = affine(x, radius, coefficients(node, len(labels), x.shape[1]), rho[0], fp)
        scores.open_values = np.ptp(rho) > 0  # nothing says whether each class has its own
        scores.open_labels = scores.open_values or len(rho) == 1 or len(labels) == 2
        return with_top_class(scores, node)
    if len(counts) != len(labels):
        raise ValueError(f"vectors_per_class has {len(counts)} values for {len(labels)} classes")
    pairs = np.array(list(combinations(range(len(labels)), 2)))
    scores = _decisions(node, x, radius, _one_against_one(node, counts, pairs), fp)
    winners = np.where(scores.values > 0, pairs[:, 0], pairs[:, 1])
    scores.labels = labels[(winners[..., None] == np.arange(len(labels))).sum(1).argmax(1)]
    scores.open_labels = scores.open_labels | (np.abs(scores.values) <= scores.slack).any(1)
    if node.get("prob_a") or node.get("prob_b"):
        a, b = (numbers(node, name, len(pairs)) for name in ("prob_a", "prob_b"))
        wins = fp.approximated(sigmoid(-fp.add(a * scores.values, b)), lambda: 1)
        coupled = _coupled(wins.clip(1e-7, 1 - 1e-7), pairs, len(labels))
        scores.values = fp.disturb(coupled, lambda: _COUPLING_ERROR / fp.roundoff)
        scores.slack = 4 * _COUPLING_ERROR + (np.abs(a) * scores.slack).sum(1, keepdims=True)
    elif len(labels) == 2:
        scores.values = np.concatenate([-scores.values, scores.values], 1)
        scores.open_values = scores.open_values or transform_of(node) != "NONE"
        scores.open_labels |= numbers(node, "coefficients").min() >= 0
    return scores


def _random_vectors(site: Site, count: int, columns: int) -> None:
    site.attribute("support_vectors", random_floats(site, count * columns, -2, 2))
    site.option("kernel_type", "LINEAR", "POLY", "RBF", "RBF", "SIGMOID")
    gamma = site.choice((0.125, 0.5, 1)) / columns
    site.attribute("kernel_params", [gamma, site.choice((0, 0.5, -1)), site.choice((1, 2, 3, 4))])


@model("SVMRegressor", svm_regressor, weight=1.5)
def _svm_regressor(site: Site) -> Shape:
    rows, columns = random_features(site, Domain(-100, 100))
    if count := site.option("n_supports", 1, 2, 3, 9, 33):
        _random_vectors(site, count, columns)
    else:
        site.attribute("kernel_params", [0, 0, 0])
    site.attribute("coefficients", random_floats(site, count or columns))
    site.attribute("rho", random_floats(site, 1))
    if not site.flag("one_class"):
        random_transform(site, ["NONE"] * 6)
    return [rows, 1]


@model("SVMClassifier", svm_classifier, weight=1.5)
def _svm_classifier(site: Site) -> tuple[Shape, Shape]:
    (rows, columns), classes = (
        random_features(site, Domain(-100, 100)),
        site.choice((2, 2, 3, 4, 5)),
    )
    random_labels(site, classes)
    random_transform(site)
    if classes > 2 and site.chance(0.2):
        site.attribute("kernel_params", [0, 0, 0])
        site.attribute("coefficients", random_floats(site, classes * columns))
        site.attribute("rho", random_floats(site, 1).repeat(classes))
        return [rows], [rows, classes]
    counts = site.attribute("vectors_per_class", [site.choice((1, 2, 5)) for _ in range(classes)])
    pairs = classes * (classes - 1) // 2
    _random_vectors(site, sum(counts), columns)
    site.attribute("coefficients", random_floats(site, (classes - 1) * sum(counts)))
    site.attribute("rho", random_floats(site, pairs))
    if site.maybe("prob_a", 0.4):
        site.attribute("prob_a", random_floats(site, pairs, -2, -0.25))
        site.attribute("prob_b", random_floats(site, pairs))
        return [rows], [rows, classes]
    return [rows], [rows, max(pairs, 2)]
