"""The reference for a Relax module: it is read as a tree, and never executed as Python."""

import ast
import re
from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np

from tensorsmith.graphgen.program import Tensors
from tensorsmith.graphgen.relax.kernels import Type, run_kernel
from tensorsmith.graphgen.relax.registry import operators
from tensorsmith.graphgen.relax.syntax import (
    OF_SIZES,
    Binding,
    Function,
    InvalidRelax,
    Module,
    NoMeaning,
    TooLarge,
    expression,
    unknown,
)
from tensorsmith.graphgen.relax.tracing import RelaxTensor, Shape, Tracer, require, require_room

# What numpy and Python raise when a meaning is given arguments that make no sense.
MISUSE = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError, StopIteration)
DEEPEST_CALL = 20


class Frame:
    """The variables and symbolic sizes of one call of a function."""

    def __init__(self, module: Module, g: Tracer, depth: int = 0) -> None:
        self.module, self.g, self.depth = module, g, depth
        self.scope: dict[str, Any] = {}

    def run(self, function: Function, arguments: Sequence[Any]) -> Any:
        self.enter(function, arguments)
        for binding in function.bindings:
            self.bind(binding)
        return self.value(function.result)

    def enter(self, function: Function, arguments: Sequence[Any]) -> None:
        require(len(arguments) == len(function.parameters), "a call has the wrong arguments")
        self.scope.update(zip(function.parameters, arguments, strict=True))
        self.match([*function.parameters.values()], arguments)

    @np.errstate(all="ignore")
    def bind(self, binding: Binding) -> Any:
        try:
            self.scope[binding.name] = self.value(binding.value)
        except (InvalidRelax, *MISUSE) as error:
            # An argument that a meaning does not take is no mistake of the program's.
            kind = NoMeaning if isinstance(error, TypeError) else InvalidRelax
            kind = type(error) if isinstance(error, NoMeaning | TooLarge) else kind
            raise kind(f"{binding.name} = {ast.unparse(binding.value)[:80]}: {error}") from None
        return self.scope[binding.name]

    def match(self, annotations: Sequence[ast.expr], values: Sequence[Any]) -> None:
        """A symbol that stands alone is defined by its size. Then every size is checked."""
        pairs = [pair for each in map(_sizes, annotations, values) for pair in each]
        for size, actual in pairs:
            if isinstance(size, ast.Name):
                self.scope.setdefault(size.id, actual)
        for size, actual in pairs:
            require(self.value(size) == actual, f"a size is {actual}, not {ast.unparse(size)}")

    def value(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(value):
                return value
            case ast.Name(name):
                require(name in self.scope, f"{name} is not defined")
                return self.scope[name]
            case ast.Tuple(items) | ast.List(items):
                return [self.value(item) for item in items]
            case ast.Subscript(ast.Name("metadata"), ast.Constant(int(number))):
                return self.g.constant(x := self.module.constants[number], x.dtype)
            case ast.Subscript(items, index):
                require(isinstance(found := self.value(items), list), "only a tuple has items")
                return found[self.value(index)]
            case ast.UnaryOp(ast.USub(), operand):
                return -self.value(operand)
            case ast.BinOp(left, op, right) if type(op) in OF_SIZES:
                sizes = self.value(left), self.value(right)
                require(all(type(size) is int for size in sizes), "only sizes have arithmetic")
                return OF_SIZES[type(op)](*sizes)
            case ast.IfExp(test, yes, no):
                branches = self.value(no), self.value(yes)
                require(len({(y.dtype, y.shape) for y in branches}) == 1, "its branches differ")
                return branches[bool(self.value(test).elements)]
            case ast.Call():
                return self._call(node)
        raise unknown(node)

    def _call(self, call: ast.Call) -> Any:
        space, _, name = ast.unparse(call.func).partition(".")
        given = [*call.args, *(keyword.value for keyword in call.keywords)]
        if space == "Module" and name in self.module.functions:
            require(self.depth < DEEPEST_CALL, "its functions call one another too deeply")
            callee = type(self)(self.module, self.g, self.depth + 1)
            return callee.run(self.module.functions[name], [*map(self.value, given)])
        if name == "match_cast":
            self.match(given[1:], [result := self.value(given[0])])
            return result
        if name == "call_tir":
            return self._call_tir(call, *given)
        if space == "T" and name in ("min", "max"):
            return (min if name == "min" else max)(int(self.value(size)) for size in given)
        if space == "T" and re.fullmatch(r"bool|(u?int|float)\d+", name):
            return self.g.constant(self.value(given[0]), name)
        if space != "R" or name not in operators():
            raise unknown(call)
        keywords = {keyword.arg or "": self.value(keyword.value) for keyword in call.keywords}
        return operators()[name].meaning(self.g, *map(self.value, call.args), **keywords)

    def _call_tir(
        self, call: ast.Call, name: ast.expr, operands: ast.expr, *types: ast.expr
    ) -> Any:
        kernel = self.module.kernels[ast.unparse(name).removeprefix("Module.")]
        if len(types) != 1:
            raise unknown(call)
        several = types[0].elts if isinstance(types[0], ast.List) else None
        results = run_kernel(
            kernel, self.g, self.value(operands), [*map(self.type_of, several or types)]
        )
        return results if several else results[0]

    def type_of(self, annotation: ast.expr) -> Type:
        """Of a tensor whose sizes and dtype are stated."""
        match annotation:
            case ast.Call(ast.Attribute(_, "Tensor"), [ast.Tuple(sizes), *_]):
                shape = tuple(self.value(_unquoted(size)) for size in sizes)
                require_room(prod(shape))
                return shape, dtype_of(annotation)
        raise unknown(annotation)


def _sizes(annotation: ast.expr, value: Any) -> list[tuple[ast.expr, int]]:
    """Each size that the annotation states, with the value's own."""
    match annotation:
        case ast.Call(ast.Attribute(_, "Tuple"), items):
            require(isinstance(value, list) and len(value) == len(items), "a tuple does not fit")
            return [pair for each in map(_sizes, items, value) for pair in each]
        case ast.Call(ast.Attribute(_, "Shape"), given, keywords):
            require(isinstance(value, Shape), "a value is no shape")
            actual = value.sizes
        case ast.Call(ast.Attribute(_, "Tensor"), given, keywords):
            require(isinstance(value, RelaxTensor), "a value is no tensor")
            dtype = dtype_of(annotation)
            require(dtype in ("", value.dtype.name), f"a tensor is of {value.dtype}, not {dtype}")
            actual = value.shape
        case _:
            raise unknown(annotation)
    stated = given[0].elts if given and isinstance(given[0], ast.List | ast.Tuple) else None
    if given and stated is None:
        raise unknown(annotation)
    ranks = [ast.literal_eval(each.value) for each in keywords if each.arg == "ndim"]
    ranks += [] if stated is None else [len(stated)]
    require({*ranks} <= {len(actual)}, f"a value has the rank {len(actual)}")
    return list(zip(map(_unquoted, stated or ()), actual, strict=False))


def dtype_of(annotation: ast.Call) -> str:
    """Empty if it states none."""
    given = [*annotation.args[1:2], *(x.value for x in annotation.keywords if x.arg == "dtype")]
    return ast.literal_eval(given[0]) if given else ""


def _unquoted(size: ast.expr) -> ast.expr:
    return expression(str(size.value)) if isinstance(size, ast.Constant) else size


def run_main(module: Module, inputs: Tensors, is_strict: bool = False) -> Frame:
    frame = Frame(module, Tracer(is_strict))
    try:
        frame.run(module.main, [frame.g.input(inputs[name]) for name in module.main.parameters])
    except (*MISUSE, SyntaxError, RecursionError) as error:
        raise InvalidRelax(f"main cannot be run: {type(error).__name__}: {error}") from None
    return frame
