"""Other values for a graph's inputs, on which every result is still finite and defined."""

from collections.abc import Callable
from random import Random

import numpy as np
from numpy.typing import ArrayLike

from tensorsmith.graphgen.containers import is_packed, laid_out, layout_of
from tensorsmith.graphgen.onnx.case import Tensors
from tensorsmith.graphgen.onnx.dtypes import BOOL, GENERATED, Array, is_float, limits, widen
from tensorsmith.graphgen.onnx.graph import Graph
from tensorsmith.graphgen.onnx.registry import lookup, structural
from tensorsmith.graphgen.onnx.values import ANY, Distribution

Change = Callable[[Array, np.random.Generator], Array]

_CHANGES: tuple[Change, ...] = (
    lambda x, rng: x * 2.0 ** rng.choice([-12, -4, -1, 1, 2, 4, 7]),
    lambda x, rng: x + rng.choice([-1, 1]) * np.abs(x).max() * 4.0 ** rng.integers(0, 5),
    lambda x, rng: rng.choice([-1, 1]) * np.abs(x),
    lambda x, rng: np.where(rng.random(x.shape) < 0.5, x, rng.choice([0, *x.flat[:1]])),  # ties
    lambda x, rng: np.rint(2 * x) / 2,
    lambda x, rng: x * np.exp(rng.normal(0, rng.choice([0.05, 0.5, 2]), x.shape)),
)
# Each takes the values, and the original's in order.
_RESAMPLINGS: tuple[Callable[[Array, Array, np.random.Generator], ArrayLike], ...] = (
    lambda x, pool, rng: rng.choice(pool, x.shape),
    lambda x, pool, rng: rng.choice(pool[[0, -1]], x.shape),
    lambda x, pool, rng: np.full(x.shape, rng.choice([pool[0], pool[-1], rng.choice(pool)])),
    lambda x, pool, rng: np.interp(rng.random(x.shape), [0, 1], pool[[0, -1]].astype(float)),
    lambda x, pool, rng: x + (float(pool[-1]) - float(pool[0])) * rng.normal(0, 0.05, x.shape),
    lambda x, pool, rng: x * 2.0 ** rng.integers(-12, 3),
    lambda x, pool, rng: np.rint(x),
)


def free_inputs(graph: Graph) -> list[str]:
    """Those that reach no shape, index or body, and no operand whose range a rule restricts."""
    sources = {name: {name} for name in graph.inputs if name not in graph.constants}
    free = set(sources)
    for node in graph.nodes:
        if lookup(node.op).measures:
            continue
        slots = range(not node.bodies, len(node.inputs))
        bound = {*structural(node), *(() if lookup(node.op).is_self_checking else slots)}
        reaching = {source for name in node.reads() for source in sources.get(name, ())}
        free -= reaching if node.bodies else set()
        for slot in (slot for slot in bound if slot < len(node.inputs)):
            free -= sources.get(node.inputs[slot], set())
        sources |= dict.fromkeys(filter(None, node.outputs), reaching)
    return [name for name in graph.inputs if name in free]


def perturbed(inputs: Tensors, free: list[str], rng: Random) -> Tensors:
    data, changed = np.random.default_rng(rng.getrandbits(64)), dict(inputs)
    for name in free if rng.random() < 0.4 else [rng.choice(free)]:
        x = inputs[name]
        if x.dtype not in GENERATED or not x.size or is_packed(x):
            continue
        if x.dtype == BOOL or rng.random() < 0.35:
            changed[name] = ANY.sample(data, Distribution.BOUNDARY, x.shape, x.dtype)
            continue
        lowest, highest = limits(x.dtype)
        wide = rng.choice(_CHANGES)(widen(x).astype(np.float64), data)
        if not is_float(x.dtype):
            lowest, highest = max(lowest, -(2**53)), min(highest, 2**53)
        changed[name] = np.asarray(np.clip(wide, lowest, highest)).astype(x.dtype)
    return changed


def within_range(inputs: Tensors, originals: Tensors, rng: np.random.Generator) -> Tensors:
    """Some inputs change, and each stays between the least and the greatest of its original."""
    names, changed = list(inputs), dict(inputs)
    for name in names if rng.random() < 0.3 else [names[rng.integers(len(names))]]:
        x, pool = inputs[name], originals[name].ravel()
        if x.dtype.kind == "O":
            changed[name] = laid_out(rng.choice(pool, x.shape), layout_of(x)) if x.size else x
            continue
        pool = np.sort(pool[np.isfinite(pool.astype(np.float64))])
        if not pool.size:
            continue
        with np.errstate(all="ignore"):
            sampled = _RESAMPLINGS[rng.integers(len(_RESAMPLINGS))](x.astype(np.float64), pool, rng)
            new = np.clip(np.asarray(sampled).astype(x.dtype), pool[0], pool[-1]).astype(x.dtype)
        mixed = np.where(rng.random(x.shape) < rng.choice([0.05, 0.5, 1]), new, x)
        changed[name] = laid_out(mixed, layout_of(x))
    return changed
