"""The reducer's pass over a tree ensemble: fewer trees, and a child in its parent's place."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import onnx_ir as ir

from tensorsmith.formats.onnx.edits.editor import Editor
from tensorsmith.formats.onnx.edits.nodes import Edit
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.dtypes import Array
from tensorsmith.graphgen.onnx.graph import Node, opsets_of, read_node
from tensorsmith.graphgen.onnx.operators.ml._forests import LEAF, Forest, forest_of

MOST_NODES = 200  # in a forest whose nodes are tried one by one


def smaller_forests(case: Case) -> Iterator[Edit]:
    for position, proto in enumerate(case.nodes):
        if not proto.op_type.startswith("TreeEnsemble"):
            continue
        try:
            forest = forest_of(node := read_node(proto, opsets_of(case.model)))
        except ValueError:  # it is broken on purpose
            continue
        for roots, children in _prunings(forest):
            yield partial(_prune, position=position, node=node, roots=roots, children=children)


def _prunings(forest: Forest) -> Iterator[tuple[Array, Array]]:
    roots, children = forest.roots, forest.children
    run = len(roots) // 2
    while run and len(roots) <= MOST_NODES * run:
        for start in range(0, len(roots), run):
            yield np.delete(roots, slice(start, start + run)), children
        run //= 2
    inner = np.nonzero(forest.modes != LEAF)[0]
    for parent in inner if len(inner) <= MOST_NODES else roots[forest.modes[roots] != LEAF]:
        for child in children[parent]:
            yield (
                np.where(roots == parent, child, roots),
                np.where(children == parent, child, children),
            )


def _prune(editor: Editor, position: int, node: Node, roots: Array, children: Array) -> None:
    forest = forest_of(node)
    trees = [_below(root, children, forest.modes) for root in roots.tolist()]
    write = _by_position if node.op == "TreeEnsemble" else _by_id
    attributes = editor.nodes[position].attributes
    for name, value in write(node, forest, trees, children).items():
        if not len(value):
            attributes.pop(name, None)
        elif name in attributes:
            plain = ir.tensor(value) if isinstance(value, np.ndarray) else value
            attributes[name] = ir.convenience.convert_attribute(name, plain, attributes[name].type)
    editor.results_change()


def _below(root: int, children: Array, modes: Array) -> list[int]:
    order = [root]
    for at in order:
        order += [x for x in {*children[at].tolist()} if modes[at] != LEAF and x not in order]
    return order


def _kept(node: Node, prefix: str, places: Sequence[int]) -> dict[str, Any]:
    """These items of each attribute whose name starts so."""
    return {
        name: value[list(places)] if isinstance(value, np.ndarray) else [value[at] for at in places]
        for name, value in node.attributes.items()
        if name.startswith(prefix)
    }


def _by_id(node: Node, forest: Forest, trees: list[list[int]], children: Array) -> dict[str, Any]:
    ids = {at: (number, its) for number, tree in enumerate(trees) for its, at in enumerate(tree)}
    prefix = "class_" if "Classifier" in node.op else "target_"
    votes = {at: leaf for at, leaf in enumerate(forest.votes[0].tolist()) if leaf in ids}
    attributes = _kept(node, "nodes_", list(ids)) | _kept(node, prefix, list(votes))
    for part, name in enumerate(("treeids", "nodeids")):
        attributes[f"nodes_{name}"] = [its[part] for its in ids.values()]
        attributes[prefix + name] = [ids[leaf][part] for leaf in votes.values()]
    for side, name in enumerate(("nodes_falsenodeids", "nodes_truenodeids")):
        attributes[name] = [
            0 if forest.modes[x] == LEAF else ids[children[x, side]][1] for x in ids
        ]
    return attributes


def _by_position(
    node: Node, forest: Forest, trees: list[list[int]], children: Array
) -> dict[str, Any]:
    """A root that has become a leaf has no place in this encoding, and its tree is dropped."""
    count, trees = len(node.get("nodes_modes")), [tree for tree in trees if tree[1:]]
    reached = sorted({at for tree in trees for at in tree})
    inner, leaves = [at for at in reached if at < count], [at for at in reached if at >= count]
    places = {at: place for each in (inner, leaves) for place, at in enumerate(each)}
    attributes = _kept(node, "nodes_", inner) | _kept(node, "leaf_", [x - count for x in leaves])
    for side, name in enumerate(("false", "true")):
        attributes[f"nodes_{name}nodeids"] = [places[children[at, side]] for at in inner]
        attributes[f"nodes_{name}leafs"] = [int(children[at, side] >= count) for at in inner]
    sets = [x for at in inner if at in forest.members for x in (*forest.members[at], np.nan)]
    return attributes | {
        "tree_roots": [places[tree[0]] for tree in trees],
        "membership_values": np.array(sets, node.get("nodes_splits").dtype),
    }
