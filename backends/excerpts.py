"""The worker's own functions, copied into a repro so that it does just what the test did."""

import ast
from pathlib import Path
from typing import NamedTuple


class Excerpt(NamedTuple):
    imports: str
    functions: str


def excerpt(file: str, *names: str) -> Excerpt:
    """Those functions, or else all. The module is only read, since it imports a compiler."""
    source = (Path(__file__).parent / file).read_text("utf-8")
    imports, functions = [], []
    for node in ast.parse(source).body:
        text = ast.get_source_segment(source, node) or ""
        if isinstance(node, ast.Import | ast.ImportFrom):
            imports.append(text)
        elif isinstance(node, ast.FunctionDef) and node.name in (names or [node.name]):
            functions.append(text)
    return Excerpt("\n".join(imports), "\n\n\n".join(functions))
