"""A forest of decision trees, read from either of ONNX's encodings, and the walk through it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tensorsmith.graphgen.onnx.dtypes import FLOAT32, INT64, Array
from tensorsmith.graphgen.onnx.graph import Node
from tensorsmith.graphgen.onnx.operators.ml._models import numbers

# By TreeEnsemble's codes.
MODES = (*(f"BRANCH_{name}" for name in ("LEQ", "LT", "GTE", "GT", "EQ", "NEQ", "MEMBER")), "LEAF")
MEMBER, LEAF = MODES.index("BRANCH_MEMBER"), MODES.index("LEAF")
# For each mode: whether it holds below, at and above the threshold.
_HOLDS = np.array(
    [[1, 1, 0], [1, 0, 0], [0, 1, 1], [0, 0, 1], [0, 1, 0], [1, 0, 1]] + [[0] * 3] * 2
)


@dataclass
class Forest:
    """Each array but the roots has an element for each node, leaves included."""

    roots: Array
    modes: Array
    features: Array
    thresholds: Array
    children: Array  # shaped (nodes, 2): where false leads, and where true does
    missing_is_true: Array
    members: dict[int, Array]
    votes: tuple[Array, Array, Array]  # each one's leaf, target and weight

    def leaves(self, x: Array, radius: Any) -> tuple[Array, Array]:
        """Each row's leaf in each tree, and the rows that may take another way within `radius`."""
        read = self.features[self.modes != LEAF]
        if ((read < 0) | (read >= x.shape[1])).any():
            raise ValueError(f"it reads features {read.min()} to {read.max()} of {x.shape[1]}")
        at, unsure = np.tile(self.roots, (len(x), 1)), np.zeros(len(x), bool)
        radius = np.broadcast_to(radius, x.shape)
        for _ in range(len(self.modes) + 1):
            rows, trees = np.nonzero(self.modes[at] != LEAF)
            if not len(rows):
                return at, unsure
            nodes = at[rows, trees]
            values, reach = (each[rows, self.features[nodes]] for each in (x, radius))
            holds, is_near = self._tested(nodes, values, reach)
            at[rows, trees], unsure[rows[is_near]] = self.children[nodes, holds], True
        raise ValueError("a tree has a cycle")

    def _tested(self, nodes: Array, values: Array, reach: Array) -> tuple[Array, Array]:
        limits = self.thresholds[nodes]
        holds = _HOLDS[self.modes[nodes], (values >= limits) * 1 + (values > limits)]
        gaps = np.abs(values - limits)
        for node in self.members.keys() & set(nodes.tolist()) if self.members else ():
            here = nodes == node
            gaps[here] = np.abs(values[here, None] - self.members[node]).min(1, initial=np.inf)
            holds[here] = gaps[here] == 0
        # A threshold in float64 may be rounded to the float32 that it is compared with.
        is_rounded = (gaps > 0) & (values == limits.astype(FLOAT32))
        is_near = (reach > 0) & (gaps <= reach) | is_rounded
        return np.where(np.isnan(values), self.missing_is_true[nodes], holds), is_near


def forest_of(node: Node) -> Forest:
    if "forest" not in node.cache:
        node.cache["forest"] = (_by_position if node.op == "TreeEnsemble" else _by_id)(node)
    forest: Forest = node.cache["forest"]
    return forest


def _columns(node: Node, prefix: str, *names: str) -> list[Array]:
    columns = [np.asarray(node.get(f"{prefix}_{name}", ()), INT64) for name in names]
    if len({*map(len, columns)}) > 1 or not len(columns[0]):
        raise ValueError(f"the attributes {prefix}_* are empty, or not equally long")
    return columns


def _tracks_true(node: Node, count: int) -> Array:
    name = "nodes_missing_value_tracks_true"
    return (numbers(node, name, count) if node.get(name) else np.zeros(count)).astype(INT64) != 0


def _by_id(node: Node) -> Forest:
    """Nodes and leaves are in one list, and are known by their tree's id and their own."""
    trees, ids, features, *branches = _columns(
        node, "nodes", "treeids", "nodeids", "featureids", "falsenodeids", "truenodeids"
    )
    modes = np.array([MODES.index(mode) for mode in node.get("nodes_modes", ())])
    places = {key: at for at, key in enumerate(zip(trees.tolist(), ids.tolist(), strict=True))}
    if not len(places) == len(modes) == len(ids) or (modes == MEMBER).any():
        raise ValueError("each node needs an id of its own, and a mode that this version has")

    def found(of_trees: Array, of_nodes: Array) -> Array:
        keys = list(zip(of_trees.tolist(), of_nodes.tolist(), strict=True))
        if absent := [key for key in keys if key not in places]:
            raise ValueError(f"tree {absent[0][0]} has no node {absent[0][1]}")
        return np.array([places[key] for key in keys])

    children = np.stack([found(trees, np.where(modes == LEAF, ids, b)) for b in branches], 1)
    prefix = "class" if "Classifier" in node.op else "target"
    *voters, targets = _columns(node, prefix, "treeids", "nodeids", "ids")
    return Forest(
        np.unique(trees, return_index=True)[1],
        modes,
        features,
        numbers(node, "nodes_values", len(ids)),
        children,
        _tracks_true(node, len(ids)),
        {},
        (found(*voters), targets, numbers(node, f"{prefix}_weights", len(targets))),
    )


def _by_position(node: Node) -> Forest:
    """The leaves have a list of their own, which we put after the nodes."""
    names = "modes", "featureids", "falsenodeids", "truenodeids", "falseleafs", "trueleafs"
    modes, features, *branches = _columns(node, "nodes", *names)
    (targets,), (roots,) = _columns(node, "leaf", "targetids"), _columns(node, "tree", "roots")
    count, ids, is_leaf = len(modes), np.stack(branches[:2], 1), np.stack(branches[2:], 1) != 0
    if ((ids < 0) | (ids >= np.where(is_leaf, len(targets), count))).any() or modes.max() > MEMBER:
        raise ValueError("a branch leads to no node, or has no valid mode")
    if roots.min() < 0 or roots.max() >= count:
        raise ValueError("a root is no node")
    listed = numbers(node, "membership_values")
    sets = [part[~np.isnan(part)] for part in np.split(listed, np.nonzero(np.isnan(listed))[0])]
    testing = np.nonzero(modes == MEMBER)[0].tolist()
    if len(sets) - 1 != len(testing):
        raise ValueError(f"membership_values has {len(sets) - 1} sets for {len(testing)} nodes")

    def with_leaves(column: Array, value: int = 0) -> Array:
        return np.concatenate([column, np.full((len(targets), *column.shape[1:]), value)])

    return Forest(
        roots,
        with_leaves(modes, LEAF),
        with_leaves(features),
        with_leaves(numbers(node, "nodes_splits", count)),
        with_leaves(ids + count * is_leaf),
        with_leaves(_tracks_true(node, count)),
        dict(zip(testing, sets, strict=False)),
        (count + np.arange(len(targets)), targets, numbers(node, "leaf_weights", len(targets))),
    )
