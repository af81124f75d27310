"""The syntax tree of a program that is being mutated."""

import ast
from collections.abc import Iterator
from typing import Any

import torch

from ..errors import RejectStatement
from ..program.loading import call, star_of
from ..verification import loaded

PROBE = "_probe"
Place = tuple[list[ast.stmt], int]  # a block, and a position in it


class _Reached(BaseException):
    """Ends a call at the probe. It is no Exception, which the program might catch."""


class Parent:
    def __init__(self, source: str, file: str) -> None:
        self.tree, self.file = ast.parse(source), file

    @property
    def source(self) -> str:
        return ast.unparse(self.tree) + "\n"

    @property
    def names(self) -> set[str]:
        nodes = list(ast.walk(self.tree))
        names = {node.id for node in nodes if isinstance(node, ast.Name)}
        return names | {node.arg for node in nodes if isinstance(node, ast.arg)}

    @property
    def inputs(self) -> ast.FunctionDef:
        return _function("inputs", self.tree.body)

    @property
    def forward(self) -> ast.FunctionDef:
        """The function, or the method of the class that `forward` is an instance of."""
        body = self.tree.body
        classes = {node.name: node for node in body if isinstance(node, ast.ClassDef)}
        for node in self.tree.body:
            if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "forward":
                names = [each.id for each in ast.walk(node.value) if isinstance(each, ast.Name)]
                body = next((classes[name].body for name in names if name in classes), [])
        return _function("forward", body)

    @property
    def arguments(self) -> list[ast.expr]:
        """What `inputs` returns, as a list that can be edited."""
        last = _last_return(self.inputs)
        if not isinstance(last.value, ast.Tuple | ast.List):
            with loaded(self.source, __file__=self.file) as program:
                star = star_of(program.module.inputs())
            if star == "**":
                raise RejectStatement("its arguments are keywords")
            assert last.value
            last.value = ast.Tuple([ast.Starred(last.value) if star else last.value])
        return last.value.elts

    def places(self) -> list[Place]:
        """In `forward`, where a statement would be run exactly once."""
        return list(_places(self.forward.body))

    def tensors_at(self, place: Place) -> dict[str, Any]:
        """The local tensors when a call gets there."""

        def probe(names: dict[str, Any]) -> None:
            raise _Reached({k: v for k, v in names.items() if type(v) is torch.Tensor})

        block, position = place
        block.insert(position, ast.parse(f"{PROBE}(locals())").body[0])
        source = self.source
        del block[position]
        try:
            with loaded(source, __file__=self.file, **{PROBE: probe}) as program:
                call(program.forward, program.inputs())
        except _Reached as reached:
            return dict(reached.args[0])
        raise RejectStatement("that place is not reached")

    def also_return(self, names: list[str]) -> None:
        last = _last_return(self.forward)
        assert last.value
        returned = last.value.elts if isinstance(last.value, ast.Tuple) else [last.value]
        last.value = ast.Tuple([*returned, *map(ast.Name, names)])

    def add_arguments(self, names: list[str], lines: list[str]) -> None:
        """`lines` make them, in `inputs`."""
        self.arguments.extend(map(ast.Name, names))
        self.inputs.body[-1:-1] = ast.parse("\n".join(lines)).body
        if self.forward.args.defaults or self.forward.args.vararg:
            raise RejectStatement("no argument can follow")
        self.forward.args.args.extend(map(ast.arg, names))

    def add_header(self, lines: list[str]) -> None:
        """Imports and definitions that it lacks, after its own imports."""
        body = self.tree.body
        present = [ast.unparse(node) for node in body]
        new = [
            node for node in ast.parse("\n".join(lines)).body if ast.unparse(node) not in present
        ]
        ends = [
            i + 1 for i, node in enumerate(body) if isinstance(node, ast.Import | ast.ImportFrom)
        ]
        body[max(ends, default=0) : max(ends, default=0)] = new


def _function(name: str, body: list[ast.stmt]) -> ast.FunctionDef:
    for node in reversed(body):
        if isinstance(node, ast.FunctionDef) and node.name == name:
            return node
    raise RejectStatement(f"{name} is not written out")


def _last_return(function: ast.FunctionDef) -> ast.Return:
    last = function.body[-1]
    while isinstance(last, ast.With):
        last = last.body[-1]
    if not (isinstance(last, ast.Return) and last.value):
        raise RejectStatement(f"{function.name} does not end by returning")
    return last


def _places(block: list[ast.stmt]) -> Iterator[Place]:
    for position, statement in enumerate(block):
        yield block, position
        if isinstance(statement, ast.With):
            yield from _places(statement.body)
