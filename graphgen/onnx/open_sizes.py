"""The sizes and ranks that a model leaves open, and which others to try where it cannot run."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import product
from math import prod

import numpy as np
import onnx

from tensorsmith.graphgen.onnx.conformance.survey import Trouble
from tensorsmith.graphgen.onnx.graph import Graph
from tensorsmith.graphgen.onnx.protos import innermost

BATCH, USUAL = 2, (8, 4, 3, 2)
# At first, an input's open sizes multiply to no more than the one, and all its sizes the other.
MOST_OPEN_ELEMENTS, MOST_ELEMENTS = 2**12, 2**20
RANKS = (2, 3, 4, 1, 5, 0)  # of an input that states none
LARGER = (16, 32, 64, 128, 224, 256, 512)
SCANNED, MOST_SCANNED_NODES = range(1, 1025), 200_000
MOST_HINTS, LONGEST_LIST = 12, 64

# A size is open under its name, or else under its input and axis.
Unknown = str | tuple[str, int]


@dataclass(frozen=True)
class Sizes:
    declared: Mapping[str, Sequence[int | Unknown] | None]  # by input; None if it has no rank
    ranks: Mapping[str, int]
    chosen: Mapping[Unknown, int]  # one by one, for some node's sake
    batch: int = BATCH  # each other open size, if it is the first of an input's several
    rest: int = USUAL[0]

    @staticmethod
    def first(inputs: Sequence[onnx.ValueInfoProto], asked: Mapping[str, Sequence[int]]) -> "Sizes":
        bound: dict[Unknown, int] = {}
        declared = {info.name: _declared(info) for info in inputs}
        for name, shape in asked.items():
            pairs = zip(declared[name] or (), shape, strict=False)
            bound |= {dim: size for dim, size in pairs if isinstance(dim, str)}
            declared[name] = list(shape)
        for dims in filter(None, declared.values()):
            dims[:] = [dim if isinstance(dim, int) else bound.get(dim, dim) for dim in dims]
        sizes = Sizes(declared, {n: RANKS[0] for n, dims in declared.items() if dims is None}, {})
        for rest in USUAL:
            if (sizes := replace(sizes, rest=rest))._are_modest():
                break
        for unknown in sizes.values():
            if not sizes._are_modest():
                sizes = sizes.choosing(unknown, 1)
        return sizes

    def dims(self, name: str) -> Sequence[int | Unknown]:
        dims = self.declared[name]
        return [(name, axis) for axis in range(self.ranks[name])] if dims is None else dims

    def values(self) -> dict[Unknown, int]:
        values: dict[Unknown, int] = {}
        for dims in map(self.dims, self.declared):
            for axis, dim in enumerate(dims):
                if not isinstance(dim, int):
                    usual = self.batch if not axis and len(dims) > 1 else self.rest
                    values.setdefault(dim, self.chosen.get(dim, usual))
        return values

    def shapes(self) -> dict[str, tuple[int, ...]]:
        values = self.values()
        return {
            name: tuple(dim if isinstance(dim, int) else values[dim] for dim in self.dims(name))
            for name in self.declared
        }

    def choosing(self, unknown: Unknown, size: int) -> "Sizes":
        return replace(self, chosen={**self.chosen, unknown: size})

    def _are_modest(self) -> bool:
        for name, shape in self.shapes().items():
            pairs = zip(self.dims(name), shape, strict=True)
            opened = prod(size for dim, size in pairs if not isinstance(dim, int))
            if opened > MOST_OPEN_ELEMENTS or (opened > 1 and prod(shape) > MOST_ELEMENTS):
                return False
        return True

    def others(self, trouble: Trouble, graph: Graph, model: onnx.ModelProto) -> Iterator["Sizes"]:
        """That may get the model past this node, the likeliest first."""
        behind = graph.pruned(trouble.node.outputs)
        names = [name for name in behind.inputs if name in self.declared]
        values, hints = self.values(), _hints(trouble)
        unknowns = {d: values[d] for n in names for d in self.dims(n) if not isinstance(d, int)}
        shapes = [x.shape for x in trouble.operands if isinstance(x, np.ndarray)]
        seen = {size for shape in shapes for size in shape}
        yield from self._of_other_ranks(names, shapes, hints)
        if not unknowns:
            return
        yield from self._shaped_like(names, [trouble.stated])
        if factor := _missing_factor(trouble):
            scaled = {unknown: size * factor for unknown, size in unknowns.items()}
            yield from (self.choosing(u, int(n)) for u, n in scaled.items() if n.denominator == 1)
        for unknown in (unknown for unknown, size in unknowns.items() if size in seen):
            yield from (self.choosing(unknown, hint) for hint in hints)
        yield from self._shaped_like(names, shapes)
        yield replace(self, batch=1)
        yield from (replace(self, rest=size) for size in self._inferable(behind, model))
        for size in dict.fromkeys([*hints, *LARGER]):
            yield replace(self, rest=size)
        for size in dict.fromkeys([*hints, *LARGER[:3]]):
            yield from (self.choosing(unknown, size) for unknown in unknowns)
            yield replace(self, rest=size, batch=size)
        yield from (replace(self, rest=size) for size in SCANNED[:64])

    def _of_other_ranks(
        self, names: list[str], shapes: list[tuple[int, ...]], hints: list[int]
    ) -> Iterator["Sizes"]:
        """The right rank may not do until a size is right too, such as a Conv's channels."""
        names = [name for name in names if name in self.ranks]
        for name, rank in product(names, RANKS):
            yield replace(self, ranks={**self.ranks, name: rank})
        if len(self.ranks) > 1:
            yield from (replace(self, ranks=dict.fromkeys(self.ranks, rank)) for rank in RANKS)
        for name, rank in product(names, {len(shape) for shape in shapes} & {*RANKS}):
            other = replace(self, ranks={**self.ranks, name: rank})
            yield from (other.choosing((name, axis), n) for axis in range(rank) for n in hints)

    def _shaped_like(
        self, names: list[str], shapes: Sequence[Sequence[int | None] | None]
    ) -> Iterator["Sizes"]:
        for dims, shape in product(map(self.dims, names), filter(None, shapes)):
            if len(dims) == len(shape):
                pairs = zip(dims, shape, strict=True)
                like = {dim: size for dim, size in pairs if size and not isinstance(dim, int)}
                yield replace(self, chosen={**self.chosen, **like})

    def _inferable(self, behind: Graph, model: onnx.ModelProto) -> Iterator[int]:
        """Values of `rest` that ONNX's shape inference takes, if it rejects the present one.

        That finds the one size of image whose features fit the dense layer after them.
        """
        skeleton = _skeleton(behind, model)

        def is_taken(sizes: Sizes) -> bool:
            shapes = sizes.shapes()
            for value in (value for value in skeleton.graph.input if value.name in shapes):
                dims = [{"dim_value": size} for size in shapes[value.name]]
                innermost(value.type).shape.CopyFrom(onnx.TensorShapeProto(dim=dims))
            try:
                inferred = onnx.shape_inference.infer_shapes(skeleton, False, True, True)
            except (onnx.shape_inference.InferenceError, ValueError):
                return False
            shaped = (value.type.tensor_type.shape for value in inferred.graph.value_info)
            return all(d.dim_value > 0 for s in shaped for d in s.dim if d.HasField("dim_value"))

        if not is_taken(self):
            sizes = SCANNED[: MOST_SCANNED_NODES // len(behind.nodes)]
            taken = (size for size in sizes if is_taken(replace(self, rest=size)))
            yield from (size for size, _ in zip(taken, range(3), strict=False))


def _declared(info: onnx.ValueInfoProto) -> list[int | Unknown] | None:
    if not (kind := innermost(info.type)).HasField("shape"):
        return [] if info.type.HasField("map_type") else None
    return [
        dim.dim_value
        if dim.HasField("dim_value") and dim.dim_value >= 0
        else dim.dim_param.removeprefix("?") or (info.name, axis)
        for axis, dim in enumerate(kind.shape.dim)
    ]


def _missing_factor(trouble: Trouble) -> Fraction | None:
    """By which a Reshape's operand has too few elements."""
    if trouble.node.op != "Reshape" or len(trouble.operands) != 2:
        return None
    x, sizes = trouble.operands[0], np.ravel(trouble.operands[1]).tolist()
    return Fraction(prod(sizes), x.size) if x.size and min(sizes, default=0) > 0 else None


def _hints(trouble: Trouble) -> list[int]:
    """The numbers that the node has to do with. A size of 1 tests least, so it comes last."""
    arrays = [x for x in trouble.operands if isinstance(x, np.ndarray)]
    sizes = [size for x in arrays for size in x.shape]
    lists = [x.ravel().tolist() for x in arrays if x.dtype.kind == "i" and x.size <= LONGEST_LIST]
    settings = [n for n in trouble.node.attributes.values() if isinstance(n, int)]
    lengths = [len(each) for each in trouble.node.attributes.values() if isinstance(each, list)]
    # A linear model has a row of coefficients for each class, and a tree numbers its features.
    settings += [a // b for a in lengths for b in (1, *lengths) if b and not a % b]
    settings += [max(ids) + 1 for ids in filter(None, [trouble.node.get("nodes_featureids")])]
    factors = [n for n in settings[:2] if n > 1]
    numbers = [*filter(None, trouble.stated or ()), *sizes, *(n for its in lists for n in its)]
    numbers += [*settings, *(size * n for n in factors for size in sizes)]
    return [*[n for n in dict.fromkeys(numbers) if 1 < n <= 2**20][:MOST_HINTS], 1]


def _skeleton(graph: Graph, model: onnx.ModelProto) -> onnx.ModelProto:
    """The graph with inputs in place of its weights."""
    inputs = [value for value in model.graph.input if value.name in graph.inputs]
    proto = onnx.GraphProto(input=[v for v in inputs if v.name not in graph.constants])
    for node in graph.nodes:
        node.write(proto.node.add())
    for name, array in graph.constants.items():
        if array.size <= LONGEST_LIST:
            proto.initializer.append(onnx.numpy_helper.from_array(array, name))
        else:
            code = onnx.helper.np_dtype_to_tensor_dtype(array.dtype)
            proto.input.append(onnx.helper.make_tensor_value_info(name, code, array.shape))
    return onnx.helper.make_model(proto, opset_imports=model.opset_import)
