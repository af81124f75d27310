"""A module in TVMScript, read by TVM's own parser, and printed with the constants that it holds."""

import ast
import base64
import re
import runpy
import tempfile
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

READ = "read"  # the question
OPENING = "@I.ir_module\nclass Module:"
CONSTANT = "tensorsmith_constant_"
IMPORT = re.compile(r"from tvm\.script import (ir as I|relax as R|tirx as T)|#.*")
DECLARED_CONSTANT = re.compile(rf"^ *{CONSTANT}\d+: .*\n", re.MULTILINE)


TRIVIAL = f"""{OPENING}
    @T.prim_func(s_tir=True)
    def zero(y: T.Buffer((1,), "int32")):
        y[0] = 0

    @R.function
    def main():
        return R.const([0])
"""


def split(source: str) -> tuple[str, str]:
    """What precedes the module's class, which ends the source, and the class."""
    last = ast.parse(source).body[-1]
    assert isinstance(last, ast.ClassDef)
    lines, start = source.split("\n"), last.decorator_list[0].lineno - 1
    return "\n".join(lines[:start]), "\n".join(lines[start:])


def has_code(source: str) -> bool:
    """Whether more than TVMScript's imports comes before the class."""
    return bool(IMPORT.sub("", source.partition(OPENING)[0]).strip())


def parsed(source: str) -> Any:
    """The names whose imports TVM prints as comments are there without them."""
    import tvm
    from tvm.script import ir, relax, tirx
    from tvm.tirx.layout import Axis

    if not has_code(source):
        header, decorator, rest = source.partition(OPENING)
        return tvm.script.from_source("\n" * header.count("\n") + decorator + rest)
    header, module = split(source)
    names = {"tvm": tvm, "I": ir, "R": relax, "T": tirx, "Axis": Axis, "TypeVar": TypeVar}
    with tempfile.TemporaryDirectory() as folder:  # TVM's decorators look their source up
        (file := Path(folder, "module.py")).write_text(header, "utf-8")
        names = runpy.run_path(str(file), names)
    # With each line where it was, for the parser's messages.
    return tvm.script.from_source("\n" * (header.count("\n") + bool(header)) + module, names)


def entry_of(module: Any) -> str:
    """`main`, or else the one Relax function that is public."""
    from tvm import relax

    functions = ((name.name_hint, each) for name, each in module.functions_items())
    own = {name: each for name, each in functions if isinstance(each, relax.Function)}
    public = (name for name, each in own.items() if "global_symbol" in each.attrs)
    return "main" if "main" in own else next(public, "main")


def printed(module: Any) -> tuple[str, list[np.ndarray]]:
    """`module.script()`, with `metadata[k]` for each constant, and the constants.

    TVM itself leaves them out, or with `show_meta` writes them in a form that only it can read.
    """
    import tvm_ffi
    from tvm import relax

    kind, arrays = type(relax.const(0)), list[np.ndarray]()

    def named(constant: Any) -> Any:
        if not hasattr(constant.value, "numpy"):
            return constant
        arrays.append(constant.value.numpy())
        return relax.Var(f"{CONSTANT}{len(arrays) - 1}", constant.ty)

    module = module.clone()
    for name, function in module.functions_items():
        if isinstance(function, relax.Function):
            module[name] = tvm_ffi.structural_map(function, (kind, named))
    text = DECLARED_CONSTANT.sub("", module.script())
    return re.sub(rf"\b{CONSTANT}(\d+)\b", r"metadata[\1]", text), arrays


def whole_script(module: Any) -> str:
    """`module.script()`, after a header that defines its constants."""
    text, arrays = printed(module)
    if not arrays:
        return text
    lines = ["from base64 import b64decode", "", "import numpy as np", "", "metadata = ["]
    for x in arrays:
        data = f'np.frombuffer(b64decode("{base64.b64encode(x.tobytes()).decode()}"), "{x.dtype}")'
        lines.append(f'    R.const({data}.reshape({x.shape}), "{x.dtype}"),')
    return "\n".join([*lines, "]", "", text])


@cache
def load_parser() -> None:
    """Much of it is imported on first use, which each fork would repeat."""
    read(TRIVIAL)


def read(source: str) -> tuple[str, list[np.ndarray]]:
    """As `printed`. Raises whatever the header or the parser does."""
    text, arrays = printed(parsed(source))
    if has_code(source) and re.search(r"rand|time|uuid", split(source)[0]):
        again, others = printed(parsed(source))
        if (text, [x.tobytes() for x in arrays]) != (again, [x.tobytes() for x in others]):
            raise ValueError("the module is another each time that it is read; seed its constants")
    return text, arrays
