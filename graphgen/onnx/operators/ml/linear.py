"""Linear models."""

from typing import Any

import numpy as np

from tensorsmith.graphgen.onnx.arithmetic import Arithmetic
from tensorsmith.graphgen.onnx.dtypes import Array
from tensorsmith.graphgen.onnx.graph import Node
from tensorsmith.graphgen.onnx.operators.ml._models import (
    Scores,
    model,
    numbers,
    of_two_classes,
    one_of,
    random_features,
    random_floats,
    random_labels,
    random_transform,
    rounding,
    with_top_class,
)
from tensorsmith.graphgen.onnx.shapes.sizes import Shape
from tensorsmith.graphgen.onnx.site import Site


def affine(x: Array, radius: Any, weights: Array, offsets: Any, fp: Arithmetic) -> Scores:
    """`weights` has a row for each score."""
    sizes = np.abs(weights.T)
    slack = rounding(np.abs(x) @ sizes + np.abs(offsets), x.shape[1])
    slack = slack + np.broadcast_to(radius, x.shape) @ sizes
    return Scores(fp.add(fp.matmul(x, weights.T), np.asarray(offsets)), slack)


def coefficients(node: Node, rows: int, columns: int, name: str = "coefficients") -> Array:
    if rows < 1:
        raise ValueError(f"it has no row of {name}")
    return numbers(node, name, rows * columns).reshape(rows, columns)


def linear_regressor(node: Node, x: Array, radius: Any, fp: Arithmetic) -> Scores:
    targets = node.get("targets")
    offsets = numbers(node, "intercepts", targets) if node.get("intercepts") else 0.0
    return affine(x, radius, coefficients(node, targets, x.shape[1]), offsets, fp)


def linear_classifier(node: Node, x: Array, radius: Any, fp: Arithmetic) -> Scores:
    offsets, labels = numbers(node, "intercepts"), one_of(node, "classlabels")
    scores = affine(x, radius, coefficients(node, len(offsets), x.shape[1]), offsets, fp)
    if len(offsets) == 1 and len(labels) == 2:
        return of_two_classes(scores, node)
    scores.open_labels = len(labels) == 1  # implementations then answer 0 or 1
    return with_top_class(scores, node)


def _random_weights(site: Site, rows: int, columns: int, transform: str, offset: bool) -> None:
    """PROBIT needs scores between 0 and 1."""
    reach, centre = (0.02, 0.5) if transform == "PROBIT" else (1, 0)
    site.attribute("coefficients", random_floats(site, rows * columns, -reach, reach))
    if offset:
        site.attribute("intercepts", centre + random_floats(site, rows, -reach, reach))


@model("LinearRegressor", linear_regressor, weight=1.5)
def _linear_regressor(site: Site) -> Shape:
    rows, columns = random_features(site)
    targets = site.option("targets", 1, 2, 3, 5, 17)
    _random_weights(site, targets, columns, random_transform(site), site.chance(0.8))
    return [rows, targets]


@model("LinearClassifier", linear_classifier, weight=1.5)
def _linear_classifier(site: Site) -> tuple[Shape, Shape]:
    (rows, columns), classes = random_features(site), site.choice((2, 2, 2, 3, 3, 4, 9, 17))
    transform = random_transform(site)
    is_single = classes == 2 and transform == "LOGISTIC" and site.chance(0.5)
    _random_weights(site, 1 if is_single else classes, columns, transform, True)
    random_labels(site, classes)
    site.flag("multi_class")
    return [rows], [rows, classes]
