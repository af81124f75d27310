"""The table of operators, gathered from the files that define them."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from tensorsmith.graphgen.onnx import operators as definitions
from tensorsmith.graphgen.onnx.definition import DEFINED, Operator


@cache
def operators() -> dict[str, Operator]:
    for module in iter_modules(definitions.__path__):
        import_module(f"{definitions.__name__}.{module.name}")
    return dict(sorted(DEFINED.items()))


def generated_operators() -> list[str]:
    return [name for name, entry in operators().items() if entry.rule]
