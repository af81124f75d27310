"""What Python's own syntax tells of any file of TVMScript: its module, and that module's entry."""

import ast
from typing import NamedTuple

from tensorsmith.graphgen.relax.syntax import InvalidRelax


class ModuleOutline(NamedTuple):
    module: ast.ClassDef
    entry: ast.FunctionDef

    @property
    def parameters(self) -> list[str]:
        return [each.arg for each in self.entry.args.args]

    def words_in_type(self, parameter: str) -> list[str]:
        """The strings in its annotation, one of which is its dtype."""
        nodes = (
            n for each in self.entry.args.args if each.arg == parameter for n in ast.walk(each)
        )
        return [n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)]

    @property
    def calls(self) -> list[tuple[str, ast.Call]]:
        """Those that the entry binds to a name, in order, without declarations of sizes."""
        found = []
        for node in ast.walk(self.entry):
            match node:
                case ast.Assign([name], ast.Call() as call) | ast.AnnAssign(
                    name, _, ast.Call() as call
                ):
                    if call.args or call.keywords:
                        found.append((ast.unparse(name), call))
        return sorted(found, key=lambda pair: pair[1].lineno)


def outline_of(source: str) -> ModuleOutline:
    """Of several modules, it takes the one named `Module`, or else the last."""
    if not (modules := _modules(_statements(source))):
        raise InvalidRelax("it has no class under @I.ir_module at its top level")
    module = ([each for each in modules if each.name == "Module"] or modules)[-1]
    members = (each for each in module.body if isinstance(each, ast.FunctionDef))
    functions = {each.name: each for each in members if _decorator(each, "function")}
    public = [f for f in functions.values() if "private=True" not in _decorator(f, "function")]
    if "main" not in functions and len(public) != 1:
        raise InvalidRelax(f"{module.name} needs a Relax function main, or just one that is public")
    return ModuleOutline(module, functions.get("main") or public[0])


def as_a_module(source: str) -> str:
    """Puts a Relax function that stands alone into a class."""
    body, lines = _statements(source), source.split("\n")
    alone = [x for x in body if isinstance(x, ast.FunctionDef) and _decorator(x, "function")]
    if _modules(body) or not alone:
        return source
    start, end = alone[-1].decorator_list[0].lineno - 1, alone[-1].end_lineno
    indented = (f"    {line}" for line in lines[start:end])
    return "\n".join([*lines[:start], "@I.ir_module", "class Module:", *indented, ""])


def _statements(source: str) -> list[ast.stmt]:
    try:
        return ast.parse(source).body
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise InvalidRelax(f"it is not Python: {error}") from None


def _modules(body: list[ast.stmt]) -> list[ast.ClassDef]:
    return [x for x in body if isinstance(x, ast.ClassDef) and _decorator(x, "ir_module")]


def _decorator(node: ast.ClassDef | ast.FunctionDef, name: str) -> str:
    """The text of the one with this name, or nothing."""
    texts = map(ast.unparse, node.decorator_list)
    return next((text for text in texts if text.partition("(")[0].split(".")[-1] == name), "")
