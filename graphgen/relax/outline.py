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
    try:
        body = ast.parse(source).body
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise InvalidRelax(f"it is not Python: {error}") from None
    modules = [x for x in body if isinstance(x, ast.ClassDef) and _decorator(x, "ir_module")]
    if not modules:
        raise InvalidRelax("it has no class under @I.ir_module at its top level")
    module = ([each for each in modules if each.name == "Module"] or modules)[-1]
    members = (each for each in module.body if isinstance(each, ast.FunctionDef))
    functions = {each.name: each for each in members if _decorator(each, "function")}
    public = [f for f in functions.values() if "private=True" not in _decorator(f, "function")]
    if "main" not in functions and len(public) != 1:
        raise InvalidRelax(f"{module.name} needs a Relax function main, or just one that is public")
    return ModuleOutline(module, functions.get("main") or public[0])


def _decorator(node: ast.ClassDef | ast.FunctionDef, name: str) -> str:
    """The text of the one with this name, or nothing."""
    texts = map(ast.unparse, node.decorator_list)
    return next((text for text in texts if text.partition("(")[0].split(".")[-1] == name), "")
