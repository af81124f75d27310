"""Two things that TVM 0.27 prints and cannot parse, in other words that mean the same."""

import ast
import re
import sys
from contextlib import suppress

from tensorsmith.graphgen.relax.outline import outline_of
from tensorsmith.graphgen.relax.syntax import InvalidRelax

WIDEST_FLOAT = re.compile(r"T\.float64\((-?)(1\.?797693134862315[\d.e+]*)\)")


def parseable(source: str) -> str:
    source = WIDEST_FLOAT.sub(_by_name, source)
    with suppress(InvalidRelax):
        return _with_own_symbols(source) if "TypeVar(" in source else source
    return source


def _by_name(literal: re.Match[str]) -> str:
    """The parser takes a literal for a float32 first."""
    if float(literal[2]) != sys.float_info.max:
        return literal[0]
    return f'T.{"min" if literal[1] else "max"}_value("float64")'


def _with_own_symbols(source: str) -> str:
    """A function may not declare a size that is named like a kernel's TypeVar."""
    shared, lines = re.findall(r"^(\w+) = TypeVar\(", source, re.MULTILINE), source.split("\n")
    for function in (x for x in outline_of(source).module.body if isinstance(x, ast.FunctionDef)):
        span = slice(function.lineno - 1, function.end_lineno)
        text, signature = "\n".join(lines[span]), ast.unparse(function.args)
        for name in shared:
            word = re.compile(rf"(?<![.\w]){name}\b")
            is_declared = re.search(rf"^ +{name} = T\.int64\(\)$", text, re.MULTILINE)
            if is_declared and not word.search(signature) and f"{name}_own" not in text:
                text = word.sub(f"{name}_own", text)
        lines[span] = text.split("\n")
    return "\n".join(lines)
