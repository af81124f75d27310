"""The value that each expression of a program has, when it is first evaluated."""

import ast
import sys
import types
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch

from ....graphgen.torch.program.loading import MODULE_NAME, Instance, call
from .values import Snapshots

MOST_ITEMS, DEEPEST, LARGEST = 8, 3, 1 << 30  # a larger number may be an address or a hash
UNWRAPPED = (ast.Constant, ast.Starred, ast.Slice)
BRACKETS: dict[type, str] = {list: "[{}]", tuple: "({})", set: "{{{}}}", dict: "{{{}}}"}


def values(instance: Instance, _: Snapshots) -> dict[str, Any]:
    """For each: its span, its kind, and a literal for it or None."""
    file, noted = Path(str(instance.module.__file__)), dict[tuple[int, ...], Any]()

    def note(span: tuple[int, ...], value: Any) -> Any:
        if span not in noted:
            noted[span] = span, _kind(value), _literal(value, DEEPEST)
        return value

    tree = ast.fix_missing_locations(_Noting().visit(ast.parse(file.read_text(encoding="utf-8"))))
    module = sys.modules[MODULE_NAME] = types.ModuleType(MODULE_NAME)
    vars(module).update(__file__=str(file), _note_=note)
    exec(compile(tree, file, "exec", dont_inherit=True), vars(module))
    earlier, last = (noting := Instance(module)).calls_in_turn()
    for arguments in earlier:
        call(noting.forward, arguments)
    call(noting.forward, last)
    return {"values": list(noted.values())}


class _Noting(ast.NodeTransformer):
    def visit(self, node: Any) -> Any:
        if isinstance(node, ast.pattern | ast.JoinedStr):
            return node
        self.generic_visit(node)
        is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        if not (isinstance(node, ast.expr) and is_read) or isinstance(node, UNWRAPPED):
            return node
        span: Any = node.lineno, node.col_offset, node.end_lineno, node.end_col_offset
        return ast.Call(ast.Name("_note_", ast.Load()), [ast.Constant(span), node], [])


def _kind(value: Any) -> str:
    kind = type(value)
    if issubclass(kind, torch.Tensor):
        return "tensor"
    if issubclass(kind, Iterator):
        return "iterator"
    bases = (base for base in kind.__mro__ if base.__module__ == "builtins" and base is not object)
    return next(bases, kind).__name__


def _literal(value: Any, depth: int) -> str | None:
    """With 0 for each part that has none. No code of the program's is run."""
    kind = type(value)
    if kind in (int, float):
        return repr(value) if abs(value) < LARGEST else None
    if kind in (type(None), bool, str, bytes):
        return repr(value)
    if kind not in BRACKETS or not depth or len(value) > MOST_ITEMS:
        return None
    parts = [_literal(each, depth - 1) or "0" for each in value]
    if kind is dict:
        items = (_literal(each, depth - 1) or "0" for each in value.values())
        parts = [f"{key}: {item}" for key, item in zip(parts, items, strict=True)]
    return BRACKETS[kind].format("".join(f"{x}, " for x in parts)) if parts else f"{kind()!r}"
