"""A program about Python with other constants."""

import ast
import warnings
from random import Random

from ...clues import Clues
from ..errors import NoProgram, RejectStatement
from . import HEADING
from .running import run

TRIES, MOST_STATEMENTS = 12, 3
NEAR = (-3, -2, -1, 0, 1, 2, 3, 4)


def nudged(source: str, seed: str, clues: Clues) -> str:
    """They change in the statements that have most of the clues' words. Raises NoProgram."""
    rng = Random(seed)
    for _ in range(TRIES):
        tree = ast.parse(source)
        simple = (ast.Assign, ast.AugAssign, ast.Expr, ast.Delete, ast.Return)
        statements = [x for x in ast.walk(tree) if isinstance(x, simple) and _constants(x)]
        weights = [0.05 + _likeness(each, clues) for each in statements]
        for statement in rng.choices(statements, weights, k=MOST_STATEMENTS) if weights else ():
            constant = rng.choice(_constants(statement))
            if isinstance(constant.value, bool):
                constant.value = not constant.value
            else:
                constant.value = rng.choice([*NEAR, *clues.numbers[:3]])
        text = ast.unparse(ast.Module(tree.body[1:], []))
        try:
            with warnings.catch_warnings(action="ignore"):
                run([text])
        except RejectStatement:
            continue
        return f"{HEADING}{text}\n"
    raise NoProgram("no other constants leave it valid")


def _constants(statement: ast.AST) -> list[ast.Constant]:
    nodes = (each for each in ast.walk(statement) if isinstance(each, ast.Constant))
    return [each for each in nodes if isinstance(each.value, int)]


def _likeness(statement: ast.AST, clues: Clues) -> float:
    names = (getattr(each, "attr", "") or getattr(each, "id", "") for each in ast.walk(statement))
    return max(map(clues.weight, filter(None, names)), default=0)
