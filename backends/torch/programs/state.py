"""The values that a program holds or returns, each named by the expression that reaches it."""

import dataclasses
import types
from collections.abc import Iterator, Mapping
from typing import Any

import torch

from .observation import ARGUMENTS, OUTPUT

Named = Iterator[tuple[str, Any]]


def _children(value: Any) -> list[tuple[str, Any]] | None:
    if isinstance(value, Mapping):
        return [(f"[{key!r}]", item) for key, item in value.items()]
    if isinstance(value, list | tuple):
        return [(f"[{index}]", item) for index, item in enumerate(value)]
    if isinstance(value, types.SimpleNamespace) or (
        dataclasses.is_dataclass(value) and not isinstance(value, type)
    ):
        names = getattr(value, "__dataclass_fields__", None) or vars(value)
        return [(f".{name}", getattr(value, name, None)) for name in names]
    if isinstance(value, torch.Tensor) and value.is_nested:
        return [(f".unbind()[{index}]", row) for index, row in enumerate(value.unbind())]
    return None


def leaves(name: str, value: Any, enclosing: tuple[int, ...] = ()) -> Named:
    """All that is not a container. `enclosing` guards against one that holds itself."""
    children = _children(value)
    if children is None:
        yield name, value
    elif id(value) not in enclosing:
        for step, child in children:
            yield from leaves(name + step, child, (*enclosing, id(value)))


def structure(value: Any) -> str:
    """The containers alone, such as "tuple([0]: *, [1]: list())"."""
    children = _children(value)
    if children is None:
        return "*"
    inner = ", ".join(f"{step}: {structure(child)}" for step, child in children)
    return f"{type(value).__name__}({inner})"


def tensors(name: str, value: Any) -> Named:
    """The tensors among the leaves, and those of the modules among them."""
    for path, leaf in leaves(name, value):
        if isinstance(leaf, types.MethodType):
            path, leaf = f"{path}.__self__", leaf.__self__
        if isinstance(leaf, torch.Tensor):
            yield path, leaf
        elif isinstance(leaf, torch.nn.Module):
            yield from _module_tensors(path, leaf)


def _module_tensors(name: str, root: torch.nn.Module) -> Named:
    for path, module in root.named_modules():
        owner = name + "".join(_step(part, "get_submodule") for part in path.split(".") if part)
        for key, value in {**vars(module), **module._parameters, **module._buffers}.items():
            if isinstance(value, torch.Tensor) and not torch.nn.parameter.is_lazy(value):
                yield owner + _step(key, "__getattr__"), value


def _step(key: str, getter: str) -> str:
    return f".{key}" if key.isidentifier() else f".{getter}({key!r})"


def global_tensors(module: types.ModuleType) -> dict[str, torch.Tensor]:
    """A program's parameters, buffers and global tensors, each once; `forward`'s come first."""
    found: dict[int, tuple[str, torch.Tensor]] = {}
    for name, value in {"forward": module.forward, **vars(module)}.items():
        if not name.startswith("__"):
            root = f"globals()[{name!r}]" if name in (OUTPUT, ARGUMENTS) else name
            for path, tensor in tensors(root, value):
                found.setdefault(id(tensor), (path, tensor))
    return dict(found.values())
