"""The meaning of a TensorIR function, for `R.call_tir`: loop nests that each fill one buffer."""

import ast
from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np

from tensorsmith.graphgen.relax.scalars import Scalars
from tensorsmith.graphgen.relax.syntax import NoMeaning, expression, names_in, unknown
from tensorsmith.graphgen.relax.tracing import MOST_ELEMENTS, RelaxTensor, Tracer, require_room

Type = tuple[tuple[int, ...], str]  # a shape and a dtype
REMARKS = ("T.func_attr", "T.reads", "T.writes", "T.sblock_attr")
LOOPS = ("range", "T.serial", "T.parallel", "T.unroll", "T.vectorized")  # of one extent
REDUCTIONS = {
    "Add": ("ReduceSum", "Add"),
    "Mult": ("ReduceProd", "Mul"),
    "T.max": ("ReduceMax", "Max"),
    "T.min": ("ReduceMin", "Min"),
}


def run_kernel(
    kernel: ast.FunctionDef, g: Tracer, given: Sequence[RelaxTensor | int], results: Sequence[Type]
) -> list[RelaxTensor]:
    """Every point of a nest is computed at once. The last parameters are the results."""
    run = _Kernel(g)
    _known(len(kernel.args.args) == len(given) + len(results), kernel)
    pairs = zip(kernel.args.args, given, strict=False)
    run.scope |= {each.arg: size for each, size in pairs if isinstance(size, int)}
    parameters = [each for each in kernel.args.args if each.arg not in run.scope]
    arguments = [x for x in given if not isinstance(x, int)]
    types = [*((x.shape, x.dtype.name) for x in arguments), *results]
    stated = [_stated(each.annotation or kernel) for each in parameters]
    for (sizes, _), (shape, _) in zip(stated, types, strict=True):
        run.scope |= {x.id: n for x, n in zip(sizes, shape, strict=True) if isinstance(x, ast.Name)}
    run.types = {x.arg: run.type_of(*its) for x, its in zip(parameters, stated, strict=True)}
    if [*run.types.values()] != types:
        raise ValueError(f"the buffers of {kernel.name} do not fit")
    run.scope |= {each.arg: x for each, x in zip(parameters, arguments, strict=False)}
    for statement in _statements(kernel.body):
        run.step(statement)
    names = [each.arg for each in parameters[len(arguments) :]]
    _known(all(name in run.scope for name in names), kernel)
    return [run.scope[name] for name in names]


def _known(condition: object, node: ast.AST) -> None:
    if not condition:
        raise unknown(node)


def _stated(call: ast.AST) -> tuple[list[ast.expr], str]:
    """A buffer's sizes and dtype, if it has no strides, offset or scope."""
    match call:
        case ast.Call(_, [ast.Tuple(sizes), *dtype], []) if len(dtype) < 2:
            texts = (x.value if isinstance(x, ast.Constant) else ast.unparse(x) for x in sizes)
            name = ast.literal_eval(dtype[0]) if dtype else "float32"
            return [expression(str(text)) for text in texts], name
    raise unknown(call)


def _statements(body: Sequence[ast.stmt]) -> list[ast.stmt]:
    return [x for x in body if not (isinstance(x, ast.Expr) and ast.unparse(x).startswith(REMARKS))]


def _items(node: ast.expr) -> list[ast.expr]:
    return node.elts if isinstance(node, ast.Tuple | ast.List) else [node]


class _Kernel:
    def __init__(self, g: Tracer) -> None:
        self.g = g
        self.scope: dict[str, Any] = {}  # sizes, and the buffers that are filled
        self.types: dict[str, Type] = {}

    def size(self, node: ast.expr) -> int:
        size = Scalars(self.g, self.scope).value(node)
        _known(not isinstance(size, RelaxTensor), node)
        return int(size)

    def type_of(self, sizes: Sequence[ast.expr], dtype: str) -> Type:
        require_room(prod(shape := tuple(map(self.size, sizes))))
        return shape, dtype

    def step(self, statement: ast.stmt) -> None:
        match statement:
            case ast.Assign([ast.Name(name)], ast.Call(function) as call):
                _known(ast.unparse(function).endswith("alloc_buffer"), statement)
                self.types[name] = self.type_of(*_stated(call))
            case _:
                self.nest(statement, {})

    def nest(self, statement: ast.stmt, loops: dict[str, int]) -> None:
        """`loops` has the extents of those around it."""
        match statement:
            case ast.For(names, ast.Call(function, extents, []), [inner], []):
                kind = ast.unparse(function)
                _known(kind == "T.grid" or (kind in LOOPS and len(extents) == 1), statement)
                own = zip(map(ast.unparse, _items(names)), map(self.size, extents), strict=True)
                self.nest(inner, loops | dict(own))
            case ast.With([item], body) if ast.unparse(item).startswith("T.sblock("):
                self.block(_statements(body), loops)
            case ast.Assign([ast.Subscript()]):
                self.block([statement], loops)
            case _:
                raise unknown(statement)

    def block(self, body: list[ast.stmt], loops: dict[str, int]) -> None:
        if not 0 < prod(extents := [*loops.values()]) <= MOST_ELEMENTS:
            raise NoMeaning("its loops are empty, or too long")
        grid = dict(zip(loops, np.indices(extents, sparse=True), strict=True))
        scalars, reduced = Scalars(self.g, self.scope | grid), set[str]()
        while body[1:] and (axes := _axes(body[0])):
            for variable, is_reduced, value in axes:
                scalars.scope[variable] = scalars.value(value)
                reduced.update(names_in(value) if is_reduced else ())
            body = body[1:]
        match body:
            case [ast.Assign([ast.Subscript(ast.Name(name)) as place], value)] if not reduced:
                y = scalars.tensor(value, self._unfilled(name, place))
            case [
                ast.With([item], [ast.Assign([first], start)]),
                ast.Assign([ast.Subscript(ast.Name(name)) as place], value),
            ] if ast.unparse(item) == "T.init()" and ast.unparse(first) == ast.unparse(place):
                dtype, (over, combine, term) = self._unfilled(name, place), _reduction(place, value)
                y = scalars.tensor(term, dtype).moved(lambda at: np.broadcast_to(at, extents))
                summed = [axis for axis, loop in enumerate(loops) if loop in reduced]
                y = self.g.node(over, y, summed, noop_with_empty_axes=1)
                if (combine, ast.unparse(start)) != ("Add", "0"):
                    y = self.g.node(combine, y, scalars.tensor(start, dtype))
            case _:
                raise unknown(body[0])
        kept = [1 if loop in reduced else extent for loop, extent in loops.items()]
        self.scope[name] = self._stored(y, kept, place, scalars)

    def _unfilled(self, name: str, place: ast.expr) -> str:
        """The buffer's dtype."""
        _known(name not in self.scope, place)
        return self.types[name][1]

    def _stored(
        self, y: RelaxTensor, extents: list[int], place: ast.Subscript, scalars: Scalars
    ) -> RelaxTensor:
        """The buffer, if the points store to each of its elements once."""
        shape = self.types[ast.unparse(place.value)][0]
        indices = [np.broadcast_to(scalars.index(x), extents) for x in _items(place.slice)]
        flat = np.ravel_multi_index(indices, shape).ravel() if shape else np.zeros(prod(extents))
        order = np.argsort(flat)
        _known(np.array_equal(flat[order], np.arange(prod(shape))), place)
        return y.moved(lambda at: np.broadcast_to(at, extents).ravel()[order].reshape(shape))


def _axes(statement: ast.stmt) -> list[tuple[str, bool, ast.expr]]:
    """The block's variables that it binds, each with whether it is reduced over, and its value."""
    match statement:
        case ast.Assign(
            [names], ast.Call(ast.Attribute(ast.Attribute(_, "axis"), kind), [how, to])
        ):
            kinds = (
                ast.literal_eval(how) if kind == "remap" else {"spatial": "S", "reduce": "R"}[kind]
            )
            triples = zip(_items(names), kinds, _items(to), strict=True)
            return [(ast.unparse(name), letter == "R", value) for name, letter, value in triples]
    return []


def _reduction(place: ast.expr, value: ast.expr) -> tuple[str, str, ast.expr]:
    """The ONNX operators that reduce and that combine, and what each point adds."""
    match value:
        case ast.BinOp(so_far, op, term):
            kind = type(op).__name__
        case ast.Call(function, [so_far, term]):
            kind = ast.unparse(function)
        case _:
            raise unknown(value)
    _known(kind in REDUCTIONS and ast.unparse(so_far) == ast.unparse(place), value)
    return *REDUCTIONS[kind], term
