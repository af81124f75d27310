"""The modules that a program calls, and how its source can refer to them."""

import hashlib
import inspect
import keyword
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch.nn.modules.module import register_module_forward_hook, register_module_forward_pre_hook

from ....graphgen.torch.program.loading import Instance, call
from .values import NoSource, Snapshots


def paths_of(instance: Instance, root: str) -> dict[int, str]:
    """Expressions such as `model.layers[3].weight`, by the id of a module, tensor or function.

    `root` is the name that `forward` is about to be given.
    """
    paths: dict[int, str] = {}

    def visit(value: Any, path: str) -> None:
        if id(value) in paths:
            return
        if callable(value) or torch.is_tensor(value):
            paths[id(value)] = path
        if isinstance(value, torch.nn.Module):
            for name, member in _members(value).items():
                visit(member, _member_path(value, path, name))
        elif type(value) in (list, tuple) and all(map(callable, value)):
            for position, item in enumerate(value):
                visit(item, f"{path}[{position}]")

    namespace = vars(instance.module)
    for name in sorted(namespace, key=lambda name: name == "forward"):
        visit(namespace[name], root if name == "forward" else name)
    return paths


def _members(module: Any) -> dict[str, Any]:
    public = {name: value for name, value in vars(module).items() if not name.startswith("_")}
    return {**module._modules, **module._parameters, **module._buffers, **public}


def _member_path(module: Any, path: str, name: str) -> str:
    if name.isidentifier() and not keyword.iskeyword(name):
        return f"{path}.{name}"
    is_indexed = name.isdigit() and isinstance(module, torch.nn.Sequential | torch.nn.ModuleList)
    return f"{path}[{name}]" if is_indexed else f"getattr({path}, {name!r})"


@contextmanager
def around_modules(enter: Callable[[Any], None], leave: Callable[[], None]) -> Iterator[None]:
    """Call `enter(module)` and `leave()` around every module's call."""
    with (
        register_module_forward_pre_hook(lambda module, _: enter(module)),
        register_module_forward_hook(lambda *_: leave(), always_call=True),
    ):
        yield


class _CallLog(torch.overrides.TorchFunctionMode):
    """The names of the torch functions that give tensors, in order."""

    def __init__(self) -> None:
        super().__init__()
        self.names: list[str] = []

    def __torch_function__(self, func: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **kwargs or {})
        if any(map(torch.is_tensor, torch.utils._pytree.tree_leaves(result))):
            self.names.append(getattr(func, "__name__", ""))
        return result


def module_calls(instance: Instance, _: Snapshots, root: str) -> dict[str, Any]:
    """The first call of each module that has a path: how much it does, and what it is like."""
    paths, log, arguments = paths_of(instance, root), _CallLog(), instance.inputs()
    running: list[tuple[Any, int]] = []
    calls: dict[str, dict[str, Any]] = {}

    def leave() -> None:
        module, start = running.pop()
        if id(module) in paths and module is not instance.forward:
            names = log.names[start:]
            kind = hashlib.sha256(repr((names, _make_up(module))).encode()).hexdigest()
            path = paths[id(module)]
            calls.setdefault(path, {"path": path, "cost": len(names), "kind": kind})

    with around_modules(lambda module: running.append((module, len(log.names))), leave), log:
        call(instance.forward, arguments)
    return {"calls": list(calls.values()), "cost": len(log.names)}


def _make_up(module: Any) -> list[Any]:
    """What sets a module apart from its siblings, other than the values of its weights."""
    return [
        (
            type(part).__qualname__,
            len(part._forward_hooks) + len(part._forward_pre_hooks) + len(part._backward_hooks),
            {name: _summary(value) for name, value in _members(part).items()},
        )
        for part in module.modules()
    ]


def _summary(value: Any) -> Any:
    if torch.is_tensor(value):
        return value.dtype, value.shape
    if isinstance(value, bool | int | float | str):
        return value
    return getattr(value, "__qualname__", type(value).__name__)


def module_arguments(
    instance: Instance, snapshots: Snapshots, root: str, path: str
) -> dict[str, Any]:
    """The arguments of that module's first call, all by position."""
    module = eval(path, {**vars(instance.module), root: instance.forward})
    calls: list[list[str | None]] = []

    def note(_: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        signature = inspect.signature(module.forward)
        bound = signature.bind(*args, **kwargs)
        bound.apply_defaults()
        given, parameters = list(bound.args), list(signature.parameters.values())
        while len(given) > len(args) and given[-1] is parameters[len(given) - 1].default:
            given.pop()
        if not calls:
            calls.append(snapshots.sources(given))

    with module.register_forward_pre_hook(note, with_kwargs=True, prepend=True):
        call(instance.forward, instance.inputs())
    if not calls or None in calls[0]:
        raise NoSource(f"the arguments of {path}")
    return {"arguments": calls[0]}
