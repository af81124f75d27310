"""Tree ensembles."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tensorsmith.graphgen.onnx.arithmetic import Arithmetic
from tensorsmith.graphgen.onnx.dtypes import FLOAT16, Array, roundoff
from tensorsmith.graphgen.onnx.graph import Node
from tensorsmith.graphgen.onnx.operators.ml._forests import forest_of
from tensorsmith.graphgen.onnx.operators.ml._models import (
    Scores,
    model,
    numbers,
    of_two_classes,
    one_of,
    random_floats,
    random_labels,
    random_transform,
    rounding,
    transform_of,
    with_top_class,
)
from tensorsmith.graphgen.onnx.operators.ml._planting import Planter, Votes
from tensorsmith.graphgen.onnx.shapes.sizes import Shape
from tensorsmith.graphgen.onnx.site import Site

_AGGREGATES = ("AVERAGE", "SUM", "MIN", "MAX")  # by TreeEnsemble's codes
_COMBINED = {"MIN": (np.minimum, np.inf), "MAX": (np.maximum, -np.inf)}


def _voted(node: Node, x: Array, radius: Any, width: int, fp: Arithmetic) -> tuple[Scores, Array]:
    """The votes of each row's leaves, aggregated by target, and how many each target got."""
    forest, how = forest_of(node), node.get("aggregate_function", "SUM")
    how = _AGGREGATES[how if isinstance(how, int) else _AGGREGATES.index(how)]
    (voters, targets, weights), (at, unsure) = forest.votes, forest.leaves(x, radius)
    if targets.min() < 0 or targets.max() >= width:
        raise ValueError(f"it votes for targets {targets.min()} to {targets.max()} of {width}")

    def gathered(terms: Any, function: Any = np.add, start: float = 0.0) -> Array:
        by_leaf, total = np.full((len(forest.modes), width), start), np.full((len(x), width), start)
        function.at(by_leaf, (voters, targets), terms)
        for leaves in at.T:
            function(total, by_leaf[leaves], out=total)
        return total

    counts, trees = gathered(1), len(forest.roots)
    if how in _COMBINED:  # nothing says what the least of no votes is
        y = np.where(counts > 0, gathered(weights, *_COMBINED[how]), 0)
        is_open = unsure[:, None] | (counts == 0)
        return Scores(fp.rounded(y), rounding(np.abs(y), 0), None, is_open, unsure), counts
    magnitude = gathered(np.abs(weights))
    y, slack = fp.summed(gathered(weights), lambda: magnitude, trees), rounding(magnitude, trees)
    if getattr(node.get("leaf_weights"), "dtype", None) == FLOAT16:
        slack = slack + 2 * trees * roundoff(FLOAT16) * magnitude
    y = fp.divided(y / trees) if how == "AVERAGE" else y
    return Scores(y, slack, None, unsure[:, None], unsure), counts


def _add_base(scores: Scores, base: Array, fp: Arithmetic) -> None:
    if len(base) not in (0, width := scores.values.shape[1]):
        raise ValueError(f"base_values has {len(base)} values, and needs {width}")
    if len(base):
        scores.values, scores.slack = (
            fp.add(scores.values, base),
            scores.slack + rounding(abs(base), 0),
        )


def regressor(node: Node, x: Array, radius: Any, fp: Arithmetic) -> Scores:
    scores, _ = _voted(node, x, radius, node.get("n_targets", 0), fp)
    _add_base(scores, numbers(node, "base_values"), fp)
    return scores


def classifier(node: Node, x: Array, radius: Any, fp: Arithmetic) -> Scores:
    classes, base = len(one_of(node, "classlabels")), numbers(node, "base_values")
    (scores, counts), targets = _voted(node, x, radius, classes, fp), forest_of(node).votes[1]
    if classes == 1:
        raise NotImplementedError
    if classes == 2 and not np.ptp(targets):
        return _of_one_score(node, scores, int(targets[0]), base, fp)
    if classes == 2 and len(base) == 1:  # nothing says whose it is
        base, scores.open_values, scores.open_labels = base.repeat(2), True, True
    _add_base(scores, base, fp)
    if not len(base):  # ONNX Runtime lets no class win without a vote
        winners = scores.values.argmax(1)
        scores.open_labels = scores.open_labels | (counts[np.arange(len(x)), winners] == 0)
    if classes == 2:  # it may take a row with votes for one class alone for the form with one score
        scores.open_values = scores.open_values | (counts == 0).any(1, keepdims=True)
        scores.open_labels = scores.open_labels | (counts == 0).any(1)
    return with_top_class(scores, node)


def _of_one_score(node: Node, both: Scores, target: int, base: Array, fp: Arithmetic) -> Scores:
    """Exporters give every vote to class 0, and mean the other: as a probability, or a margin."""
    transform, labels = transform_of(node), one_of(node, "classlabels")
    one = Scores(both.values[:, [target]], both.slack[:, [target]], None, both.open_values)
    one.open_labels = both.open_labels | (is_odd := target == 1 or len(base) == 2)
    one.open_values = one.open_values | is_odd | (transform == "PROBIT")
    _add_base(one, base[:1] if len(base) == 2 else base, fp)
    scores = of_two_classes(one, node)
    if transform == "LOGISTIC":
        return scores
    y, slack = one.values[:, 0], one.slack[:, 0]
    if transform == "NONE" and forest_of(node).votes[2].min() >= 0:
        scores.values = np.concatenate([fp.add(np.ones(()), -one.values), one.values], 1)
        scores.labels, scores.open_values = labels[(y > 0.5) * 1], one.open_values
        scores.open_labels = one.open_labels | (np.abs(y - 0.5) <= slack)
    else:  # implementations draw the line at 0 or at a half
        scores.open_labels = scores.open_labels | (np.abs(y - 0.25) <= 0.25 + slack)
    return scores


def _random_votes(
    site: Site, trees: int, width: int, transform: str, is_dense: bool = False
) -> Callable[[int], Votes]:
    """A forest votes for all targets in each leaf; a boosted model has trees for each."""
    is_share = transform == "PROBIT" or site.chance(0.4)
    style = "all" if is_dense else site.choice(("all", "by tree", "any"))
    grid = site.choice((64, 2**20))

    def votes(tree: int) -> Votes:
        targets = [tree % width] if style == "by tree" else site.rng.sample(range(width), width)
        targets = targets[: site.choice((1, 2))] if style == "any" else targets
        low, high = (0.05, 0.95) if is_share else (-2, 2)
        scale = grid * (trees if is_share else 1)
        return [(at, round(site.rng.uniform(low, high) * grid) / scale) for at in targets]

    return votes


def _random_base(planter: Planter, count: int, transform: str) -> None:
    if transform != "PROBIT" and planter.site.maybe("base_values", 0.4):
        planter.floats("base_values", random_floats(planter.site, count).tolist())


@model("TreeEnsembleRegressor", regressor, compares=True, weight=3)
def _regressor(site: Site) -> Shape:
    planter, width = Planter(site), site.attribute("n_targets", site.choice((1, 1, 2, 3)))
    is_extreme = site.option("aggregate_function", *_AGGREGATES) in _COMBINED
    transform = random_transform(site)
    votes = _random_votes(site, planter.trees, width, transform, is_extreme)
    planter.write_by_id(planter.plant(votes), "target")
    _random_base(planter, width, transform)
    return [planter.rows, width]


@model("TreeEnsembleClassifier", classifier, compares=True, weight=4)
def _classifier(site: Site) -> tuple[Shape, Shape]:
    planter, classes = Planter(site), site.choice((2, 2, 2, 3, 3, 5))
    width = 1 if classes == 2 and site.chance(0.8) else classes
    transform = random_transform(site)
    votes = _random_votes(site, planter.trees, width, transform, width == 2)
    planter.write_by_id(planter.plant(votes), "class")
    _random_base(planter, width, transform)
    random_labels(site, classes)
    return [planter.rows], [planter.rows, classes]


@model("TreeEnsemble", regressor, compares=True, weight=4)
def _ensemble(site: Site) -> Shape:
    planter, width = Planter(site), site.attribute("n_targets", site.choice((1, 1, 2, 3)))
    site.option("aggregate_function", *range(len(_AGGREGATES)))
    votes = _random_votes(site, planter.trees, width, random_transform(site))
    planter.write_by_position(planter.plant(votes))
    return [planter.rows, width]
