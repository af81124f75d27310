"""Draws one-line faults at random: `python -m benchmarks.planted.draw AREA COUNT`.

A fault joins this folder's lists if a program can be written that it breaks.
"""

import argparse
import ast
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

SITE = Path(sysconfig.get_paths()["purelib"])
RULES = "onnxscript/rewriter/rules/common"
AREAS = {
    "onnxscript": [
        "onnxscript/optimizer/_constant_folding.py",
        *(f"{RULES}/_{name}*.py" for name in ("basic", "broadcast", "cast", "collapse", "no_op")),
        *(f"{RULES}/_{name}*.py" for name in ("materialize", "min_max", "redundant", "remove_opt")),
        *(f"{RULES}/_fuse_{name}*.py" for name in ("batchnorm", "pad", "relus")),
    ],
    "onnxslim": ["onnxslim/core/pattern/*/*.py", "onnxslim/core/optimization/*.py"],
    "dynamo": [
        f"torch/_dynamo/variables/{name}.py"
        for name in ("builtin", "constant", "dicts", "iter", "lists", "tensor", "torch")
    ],
    "decompositions": ["torch/_decomp/decompositions.py", "torch/_inductor/decomposition.py"],
    "passes": [f"torch/_inductor/fx_passes/{name}.py" for name in ("joint_graph", "post_grad")],
    "lowerings": ["torch/_inductor/lowering.py"],
    "codegen": ["torch/_inductor/codegen/cpp.py"],
    "tvm": [
        "tvm/relax/frontend/onnx/onnx_frontend.py",
        "tvm/relax/transform/legalize_ops/*.py",
        "tvm/topi/nn/*.py",
    ],
}
NEIGHBOURS = {ast.Lt: "<=", ast.LtE: "<", ast.Gt: ">=", ast.GtE: ">"}
ORDERED = (ast.Sub, ast.Div, ast.FloorDiv, ast.Mod, ast.Pow)


class Slip(NamedTuple):
    file: str
    line: int
    kind: str
    old: str
    new: str


def slips_of(node: ast.AST) -> Iterator[tuple[str, ast.expr, str]]:
    """Each with its kind, the expression that it replaces, and the replacement."""
    text = ast.unparse
    if isinstance(node, ast.If) and isinstance(node.body[-1], ast.Return | ast.Continue):
        yield "dropped guard", node.test, "False"
    if isinstance(node, ast.BoolOp):
        for operand in node.values:
            yield "weakened guard", operand, str(isinstance(node.op, ast.And))
    if isinstance(node, ast.Compare) and (other := NEIGHBOURS.get(type(node.ops[0]))):
        yield "off by one", node, f"{text(node.left)} {other} {text(node.comparators[0])}"
    if isinstance(node, ast.BinOp) and text(node.right) == "1":
        yield "off by one", node, text(node.left)
    elif isinstance(node, ast.BinOp) and isinstance(node.op, ORDERED):
        yield "swapped operand", node, text(ast.BinOp(node.right, node.op, node.left))
    if isinstance(node, ast.Call):
        called, given, named = node.func, node.args, node.keywords
        if ".get" in text(called) and len(given) == 2:
            yield "ignored argument", node, text(given[1])
        elif len(given) > 1 and text(called) not in ("isinstance", "hasattr", "getattr", "zip"):
            swapped = [given[1], given[0], *given[2:]]
            yield "swapped operand", node, text(ast.Call(called, swapped, named))
        for keyword in named:
            rest = [each for each in named if each is not keyword]
            yield "ignored argument", node, text(ast.Call(called, given, rest))


def slips_in(path: Path) -> Iterator[Slip]:
    source = path.read_text(encoding="utf-8")
    lines, name = source.splitlines(), str(path.relative_to(SITE))
    functions = (each for each in ast.walk(ast.parse(source)) if isinstance(each, ast.FunctionDef))
    for node in dict.fromkeys(node for function in functions for node in ast.walk(function)):
        for kind, old, new in slips_of(node):
            if old.lineno == old.end_lineno:
                was = lines[old.lineno - 1][old.col_offset : old.end_col_offset]
                yield Slip(name, old.lineno, kind, was, new)


def drawn(area: str) -> list[Slip]:
    """The kinds take turns."""
    files = sorted(path for pattern in AREAS[area] for path in SITE.glob(pattern))
    slips = [slip for path in files for slip in slips_in(path)]
    Random(area).shuffle(slips)
    kinds = sorted({slip.kind for slip in slips})
    by_kind = ([slip for slip in slips if slip.kind == kind] for kind in kinds)
    return [slip for turn in zip(*by_kind, strict=False) for slip in turn]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("area", choices=AREAS)
    parser.add_argument("count", type=int)
    arguments = parser.parse_args()
    for number, slip in enumerate(drawn(arguments.area)[: arguments.count], 1):
        print(f"{number}. {slip.file}:{slip.line}, {slip.kind}: {slip.old} -> {slip.new}")
