"""What `record` keeps of a program's use of torch.compile: each graph that dynamo captures."""

import io
import re
import sys
from collections.abc import Iterator, Sequence
from textwrap import indent
from types import ModuleType
from typing import Any

from ...graphgen.torch.program.archive import PROGRAM_FILE
from ..recording.spool import NotKept, Spool

DATA = "inputs.pt"
_FREED = re.compile(r";\s+(\w+ = )+None$", re.MULTILINE)


def _graph(spool: Spool, _: object, module: Any, examples: Sequence[Any]) -> None:
    import torch

    tensors = [x for x in examples if isinstance(x, torch.Tensor)]
    if odd := {type(x) for x in tensors} - {torch.Tensor, torch.nn.Parameter}:
        raise NotKept(f"a graph of torch's takes a {odd.pop().__name__}")
    imports = {"from pathlib import Path": None, "import torch": None}
    functions = list(_functions(module, "forward", imports))
    source = "\n\n\n".join(["\n".join(imports), *functions, _inputs(examples)]) + "\n"
    storages = {x.untyped_storage()._cdata: x.untyped_storage().nbytes() for x in tensors}

    def files() -> dict[str, bytes]:
        torch.save([x.detach() for x in tensors], data := io.BytesIO())
        return {PROGRAM_FILE: source.encode(), DATA: data.getvalue()}

    spool.keep(source.encode(), len(source) + sum(storages.values()), files)


def _functions(module: Any, name: str, imports: dict[str, None]) -> Iterator[str]:
    """Its bodies, and then itself."""
    import torch

    code = module.graph.python_code("self")
    imports |= dict.fromkeys(
        _import(alias, value)
        for alias, value in code.globals.items()
        if re.search(rf"(?<![\w.]){alias}\b", code.src)
    )
    source = _FREED.sub("", code.src[code.src.index("def forward(") :])
    for target in dict.fromkeys(re.findall(r"\bself\.(\w+)", source)):
        if not isinstance(body := getattr(module, target), torch.fx.GraphModule):
            raise NotKept(f"a graph of torch's holds a {type(body).__name__}")
        yield from _functions(body, f"{name}_{target}", imports)
        source = re.sub(rf"\bself\.{target}\b", f"{name}_{target}", source)
    header, _, body = re.sub(r"^def forward\(self,? ?", f"def {name}(", source).partition("\n")
    body = "\n".join(line for line in body.splitlines() if line.strip())
    for device in ("cpu", "cuda") if name == "forward" else ():
        if torch.is_autocast_enabled(device):
            mode = f"torch.autocast({device!r}, {torch.get_autocast_dtype(device)})"
            body = f"    with {mode}:\n{indent(body, '    ')}"
    yield f"{header}\n{body}"


def _import(alias: str, value: Any) -> str:
    if isinstance(value, ModuleType):
        return f"import {value.__name__}" + f" as {alias}" * (alias != value.__name__)
    if isinstance(value, float):
        return f"{alias} = float('{value}')"
    if value is type(None):
        return f"{alias} = type(None)"
    home, name = getattr(value, "__module__", None) or "", getattr(value, "__name__", "")
    is_at_hand = home.partition(".")[0] in ("torch", *sys.stdlib_module_names)
    if not (is_at_hand and getattr(sys.modules.get(home), name, None) is value):
        raise NotKept(f"a graph of torch's calls {name or alias}, which is the program's own")
    return f"from {home} import {name}" + f" as {alias}" * (alias != name)


def _inputs(examples: Sequence[Any]) -> str:
    import torch

    lines, count = [], 0
    for x in examples:
        if isinstance(x, torch.Tensor):
            gradient = ".requires_grad_()" + ".clone()" * (not x.is_leaf)
            gradient *= x.requires_grad and torch.is_grad_enabled()
            lines.append(f"saved[{count}]{gradient},  # {x.dtype}, {list(x.shape)}")
            count += 1
        elif isinstance(x, torch.SymInt | torch.SymBool | int):
            lines.append(f"{x if isinstance(x, int) else x.node.hint},")  # int() would add a guard
        else:
            raise NotKept(f"a graph of torch's takes a {type(x).__name__}")
    load = f'torch.load(Path(__file__).with_name("{DATA}"), torch.get_default_device())'
    items = indent("\n".join(lines), " " * 8)
    return f"def inputs():\n    saved = {load}\n    return (\n{items}\n    )"


TAPS = {"torch._dynamo.output_graph": {"OutputGraph.call_user_compiler": _graph}}
