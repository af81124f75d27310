"""Rules and helpers that several families share."""

from typing import Any

import numpy as np

from tensorsmith.graphgen.onnx.definition import Rule
from tensorsmith.graphgen.onnx.dtypes import Array
from tensorsmith.graphgen.onnx.shapes.sizes import Shape
from tensorsmith.graphgen.onnx.site import Site
from tensorsmith.graphgen.onnx.values import ANY, Domain


def unary(domain: Domain = ANY, **options: tuple[Any, ...]) -> Rule:
    """One operand of any shape. `options` lists the values of each optional attribute."""

    def rule(site: Site) -> Shape:
        x = site.operand(domain=domain, empty=True)
        for name, values in options.items():
            site.option(name, *values)
        return x.shape

    return rule


def binary(second: Domain = ANY, first: Domain = ANY) -> Rule:
    """Two operands that broadcast. Either may be the one that the graph already has."""

    def rule(site: Site) -> Shape:
        sides = list(zip(site.schema.inputs, (first, second), strict=True))
        (name, domain), (other_name, other_domain) = sides[:: -1 if site.chance(0.3) else 1]
        x = site.operand(name, domain=domain, empty=True)
        return site.broadcast_operand(x.shape, other_name, domain=other_domain)

    return rule


def listed(values: Any) -> list[int]:
    """Integers that are an attribute at one opset and an operand at another."""
    if values is None:
        return []
    return values.reshape(-1).tolist() if hasattr(values, "reshape") else list(values)


def along(vector: Array, axis: int, rank: int) -> Array:
    """A vector shaped to broadcast along one axis."""
    return vector.reshape([-1 if other == axis % rank else 1 for other in range(rank)])


def largest_finite(x: Array, axis: Any = None) -> Array:
    """The largest magnitude, with the reduced axes kept."""
    return np.asarray(np.abs(x).max(axis, keepdims=True, initial=0, where=np.isfinite(x)))


def rows_of(table: Array, ids: Array) -> Array:
    """For a token or a position, which unlike Gather's index never counts from the end."""
    if (ids < 0).any():
        raise IndexError(f"index {ids.min()} is negative")
    return np.asarray(table[ids])


def right_padding(rng: np.random.Generator, shape: Any) -> Array:
    """A mask that shows at least the first token of each row."""
    return np.arange(shape[-1]) < rng.integers(1, shape[-1] + 1, (*shape[:-1], 1))
