"""Random forests for the rules, and their attributes in either of ONNX's encodings."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tensorsmith.graphgen.onnx.dtypes import FLOAT32, FLOAT64, UINT8, Array, is_float
from tensorsmith.graphgen.onnx.operators.ml._forests import LEAF, MEMBER, MODES
from tensorsmith.graphgen.onnx.operators.ml._models import random_features
from tensorsmith.graphgen.onnx.site import Site
from tensorsmith.graphgen.onnx.values import ANY, Custom

Votes = Sequence[tuple[int, float]]  # a leaf's targets, with their weights


@dataclass(eq=False)
class Fork:
    """A node of a tree. A leaf has votes, and no children."""

    tree: int
    mode: int = LEAF
    feature: int = 0
    values: Sequence[float] = (0.0,)  # its threshold, or the members of its set
    children: Sequence["Fork"] = ()  # where true leads, and where false does
    votes: Votes = field(default_factory=list)


def _with_gaps(rng: np.random.Generator, shape: Any) -> Array:
    return np.where(rng.random(shape) < 0.25, np.nan, rng.integers(-6, 7, shape) / 2)


WITH_GAPS = Custom(make=_with_gaps)  # NaN stands for a missing value


class Planter:
    """Declares the features, and grows trees whose thresholds lie among their values."""

    def __init__(self, site: Site) -> None:
        self.site = site
        if site.chance(0.15):
            self.columns = site.choice((1, 2, 3, 5))
            shape = [site.size(), self.columns]
            self.rows = site.operand(shape=shape, dtype=(FLOAT32, FLOAT64), domain=WITH_GAPS).shape[
                0
            ]
        else:
            self.rows, self.columns = random_features(site, ANY)
        x = site.operands[0]
        assert x is not None
        self.dtype, self.known = x.dtype, x.value.array if x.value else None
        # ONNX Runtime divides the trees among its threads from 80 on.
        self.trees = (
            site.choice((1, 1, 2, 2, 3, 5)) if site.chance(0.95) else site.choice((81, 130))
        )
        modes = range(MEMBER + site.schema.has("membership_values"))
        self.modes = site.choice(([0], [0], [site.choice(modes)], modes))

    def plant(self, votes: Callable[[int], Votes]) -> list[Fork]:
        """Each tree's nodes stand together, with the root first. `votes` is given the tree."""
        site, forks = self.site, list[Fork]()
        is_depth_first = site.chance(0.6)
        for tree in range(self.trees):
            pending = [(Fork(tree), site.choice((0, 1, 2, 2, 3, 4)) if self.trees < 9 else 1)]
            while pending:
                fork, depth = pending.pop(-1 if is_depth_first else 0)
                forks.append(fork)
                if depth > 0:
                    self._split(fork)
                    below = [(child, depth - site.choice((1, 1, 2))) for child in fork.children]
                    pending += below[:: site.choice((-1, -1, 1))]
                else:
                    fork.votes = votes(tree)
        return forks

    def _split(self, fork: Fork) -> None:
        site = self.site
        fork.mode, fork.feature = site.choice(self.modes), site.choice(range(self.columns))
        fork.values = [self._threshold(fork.feature)]
        if (
            fork.mode == MEMBER
        ):  # categories are whole, and some compilers keep the low ones as bits
            others = site.rng.sample((-1, 0, 1, 2, 3, 31, 32, 33, 64), site.choice((0, 1, 2, 4)))
            fork.values = sorted({round(fork.values[0]), *others})
        fork.children = Fork(fork.tree), Fork(fork.tree)

    def _threshold(self, feature: int) -> float:
        site = self.site
        if self.known is not None and site.chance(0.7):
            value = float(self.known[site.choice(range(len(self.known))), feature])
            if abs(value) < 6e4:
                return value if site.chance(0.2) else round(value * 8) / 8
        return site.choice(range(-6, 7)) / (2 if is_float(self.dtype) or site.chance(0.5) else 1)

    def _optional_columns(self, count: int) -> None:
        site = self.site
        if site.maybe(name := "nodes_missing_value_tracks_true"):
            site.attribute(name, [site.choice((0, 1)) for _ in range(count)])
        if site.maybe("nodes_hitrates", 0.3):
            self.floats("nodes_hitrates", [1.0] * count)

    def floats(self, name: str, values: Sequence[float]) -> None:
        """As a list or as a tensor, by what the version and the dtype allow."""
        site = self.site
        if site.schema.name == "TreeEnsemble":
            site.attribute(name, np.array(values, FLOAT32 if "hitrates" in name else self.dtype))
        elif self.dtype == FLOAT64 and site.maybe(f"{name}_as_tensor", 0.7):
            site.attribute(f"{name}_as_tensor", np.array(values, FLOAT64))
        else:
            site.attribute(name, values)

    def write_by_id(self, forks: list[Fork], prefix: str) -> None:
        site, ids, counts = self.site, dict[Fork, int](), [0] * self.trees
        for fork in forks:
            ids[fork] = counts[fork.tree]
            counts[fork.tree] += 1
        site.attribute("nodes_treeids", [fork.tree for fork in forks])
        site.attribute("nodes_nodeids", ids.values())
        site.attribute("nodes_modes", [MODES[fork.mode] for fork in forks])
        site.attribute("nodes_featureids", [fork.feature for fork in forks])
        self.floats("nodes_values", [fork.values[0] for fork in forks])
        for side, name in enumerate(("nodes_truenodeids", "nodes_falsenodeids")):
            site.attribute(name, [ids[f.children[side]] if f.children else 0 for f in forks])
        self._optional_columns(len(forks))
        votes = [(fork.tree, ids[fork], *vote) for fork in forks for vote in fork.votes]
        *columns, weights = zip(*votes, strict=True)
        for name, column in zip(("treeids", "nodeids", "ids"), columns, strict=True):
            site.attribute(f"{prefix}_{name}", column)
        self.floats(f"{prefix}_weights", weights)

    def write_by_position(self, forks: list[Fork]) -> None:
        site, roots = self.site, {fork.tree: fork for fork in reversed(forks)}
        for tree, root in roots.items():
            if not root.children:  # a tree of one leaf is a node with both branches to it
                roots[tree] = Fork(tree, 0, children=(root, root))
                forks.insert(forks.index(root), roots[tree])
        nodes, leaves = ([f for f in forks if bool(f.children) is inner] for inner in (True, False))
        places = {fork: at for each in (nodes, leaves) for at, fork in enumerate(each)}
        site.attribute("tree_roots", [places[roots[tree]] for tree in range(self.trees)])
        site.attribute("nodes_modes", np.array([fork.mode for fork in nodes], UINT8))
        site.attribute("nodes_featureids", [fork.feature for fork in nodes])
        self.floats("nodes_splits", [fork.values[0] for fork in nodes])
        for side, name in enumerate(("true", "false")):
            site.attribute(f"nodes_{name}nodeids", [places[f.children[side]] for f in nodes])
            site.attribute(
                f"nodes_{name}leafs", [int(not f.children[side].children) for f in nodes]
            )
        if sets := [x for fork in nodes if fork.mode == MEMBER for x in (*fork.values, np.nan)]:
            self.floats("membership_values", sets)
        self._optional_columns(len(nodes))
        site.attribute("leaf_targetids", [leaf.votes[0][0] for leaf in leaves])
        self.floats("leaf_weights", [leaf.votes[0][1] for leaf in leaves])
