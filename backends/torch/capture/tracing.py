"""A program's graph as straight-line source, captured from one eager run.

A `TorchFunctionMode` sees each call as it was written, so torch.compile gets the same operators
again. torch.export and make_fx would rewrite them first, and can lose the bug or fail on it.
"""

import inspect
import itertools
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from types import FrameType, MethodType
from typing import Any
from unittest.mock import patch

import torch
from torch.utils._pytree import tree_leaves

from ....graphgen.torch.program import device
from ....graphgen.torch.program.loading import Arguments, Instance, call
from . import calls
from .inlining import definitions_in, inlined
from .modules import around_modules, paths_of
from .values import NoSource, Snapshots, is_plain, source_of

MOST_STATEMENTS = 5000


def trace(instance: Instance, snapshots: Snapshots, root: str, inlines: bool) -> dict[str, Any]:
    """A graph for each call. Parameters and buffers become inputs.

    With `inlines`, the program's own functions are copied as source instead of being traced, which
    keeps the branches that only a compiled run takes.
    """
    tracer = partial(GraphCapture, instance, snapshots, root, inlines)
    return {"graphs": [tracer().graph(arguments) for arguments in instance.calls()]}


@contextmanager
def functions_watched() -> Iterator[None]:
    """No mode sees an `autograd.Function` being applied, so a tracer is told of it."""
    stock = vars(torch.autograd.Function)["apply"]

    def apply(kind: Any, *args: Any, **kwargs: Any) -> Any:
        run = partial(stock.__get__(None, kind), *args, **kwargs)
        tracer = torch.overrides._get_current_function_mode()
        return (
            tracer.applied(kind, args, kwargs, run) if isinstance(tracer, GraphCapture) else run()
        )

    with patch.object(torch.autograd.Function, "apply", classmethod(apply)):
        yield


class GraphCapture(torch.overrides.TorchFunctionMode):
    def __init__(self, instance: Instance, snapshots: Snapshots, root: str, inlines: bool) -> None:
        super().__init__()
        self.inputs: list[dict[str, str]] = []
        self.statements: list[dict[str, Any]] = []
        self.layers = [""]  # the paths of the modules that are running
        self._snapshots, self._paths = snapshots, paths_of(instance, root)
        self._forward = instance.forward
        self._file = str(instance.module.__file__)
        source = Path(self._file).read_text(encoding="utf-8")
        self._definitions = definitions_in(source) if inlines else {}
        self._root = getattr(instance.forward, "__code__", None)
        self._names: dict[int, tuple[str, Any]] = {}  # each tensor is kept, and so is its id
        self._new_name = (f"t{number}" for number in itertools.count()).__next__
        self._is_paused = False  # inside a call that has been written down as a whole
        self._awaited: tuple[FrameType, str] | None = None  # a frame, and its result's source

    def graph(self, arguments: Arguments) -> dict[str, Any]:
        for tensor in filter(torch.is_tensor, tree_leaves(arguments)):
            self.write(tensor)
        forward, profile = self._forward, sys.getprofile()
        if isinstance(forward, torch.fx.GraphModule) and isinstance(arguments, tuple):
            forward = _Interpreter(forward, self).run
        sys.setprofile(self.on_frame)
        try:
            with around_modules(self.enter, self.leave), self:
                result = call(forward, arguments)
        finally:
            sys.setprofile(profile)
        outputs = [self.write(leaf) for leaf in tree_leaves(result) if torch.is_tensor(leaf)]
        return {"inputs": self.inputs, "statements": self.statements, "outputs": outputs}

    def enter(self, module: Any) -> None:
        self.layers.append(self._paths.get(id(module), self.layers[-1]))

    def leave(self) -> None:
        self.layers.pop()

    def __torch_function__(self, func: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if self._is_paused:
            return func(*args, **kwargs)
        self._is_paused = True
        tensors = list(filter(is_plain, tree_leaves((args, kwargs))))
        for tensor in tensors:  # before the call can change them
            self._name_of(tensor)
        tensors = [tensor for tensor in tensors if not tensor.is_inference()]
        versions = [tensor._version for tensor in tensors]
        try:
            result = func(*args, **kwargs)
        finally:
            self._is_paused = False
        writes = versions != [tensor._version for tensor in tensors]
        if writes or any(map(torch.is_tensor, tree_leaves(result))):
            source = calls.call_source(calls.name_of(func), args, _given(func, kwargs), self.write)
            is_known = all(id(leaf) in self._names for leaf in tree_leaves(result))
            if result is None or (writes and is_known):
                self._add(source)
            else:
                self._bind(result, source)
        return result

    def applied(self, kind: Any, args: Any, kwargs: dict[str, Any], run: Callable[[], Any]) -> Any:
        """One of the program's own is written down as a whole, since it has its own gradient."""
        if self._is_paused or id(kind) not in self._paths:
            return run()
        self._is_paused = True
        try:
            source = calls.call_source(f"{self.write(kind)}.apply", args, kwargs, self.write)
            self._bind(result := run(), source)
        finally:
            self._is_paused = False
        return result

    def on_frame(self, frame: FrameType, event: str, result: Any) -> None:
        """The profile function, which sees the calls that are no torch functions."""
        if event == "return" and self._awaited and self._awaited[0] is frame:
            self._bind(result, self._awaited[1])
            self._awaited, self._is_paused = None, False
        elif event == "call" and not self._is_paused:
            self._is_paused = True
            source = self._source_of_call(frame)
            self._awaited, self._is_paused = (frame, source) if source else None, bool(source)

    def _source_of_call(self, frame: FrameType) -> str:
        """Empty for a call that is to be traced."""
        code = frame.f_code
        if code is torch.compile.__code__:  # as `torch.cond` does even in eager
            raise NoSource("a program that compiles a part of itself")
        is_own = code.co_filename == self._file and code is not self._root
        definition = is_own and self._definitions.get((code.co_firstlineno, code.co_name))
        if not definition or code.co_flags & inspect.CO_GENERATOR:
            return ""
        result = self._new_name()
        for statement in inlined(definition, frame, result, self.write, self._new_name):
            self._add(statement)
        return result

    def write(self, value: Any) -> str:
        return source_of(value, self._name_of)

    def _name_of(self, value: Any) -> str:
        if torch.is_tensor(value) and id(value) not in self._names:
            name, path = self._new_name(), self._paths.get(id(value), "")
            self._names[id(value)] = name, value
            self.inputs.append({"name": name, "path": path, "value": self._snapshots.take(value)})
        if id(value) in self._names:
            return self._names[id(value)][0]
        if isinstance(value, MethodType):  # such as the `forward` that a patch has replaced
            owner = self._name_of(value.__self__)
            return f"functools.partial(type({owner}).{value.__name__}, {owner})"
        return self._paths.get(id(value)) or calls.name_of(value)

    def _bind(self, result: Any, source: str) -> None:
        self._add(f"{self._target(result)} = {source}")

    def _target(self, result: Any) -> str:
        if isinstance(result, tuple | list):
            return f"({''.join(f'{self._target(item)}, ' for item in result)})"
        name = self._new_name()
        if torch.is_tensor(result):
            self._names[id(result)] = name, result
        return name

    def _add(self, source: str) -> None:
        if len(self.statements) >= MOST_STATEMENTS:
            raise NoSource(f"over {MOST_STATEMENTS} statements")
        self.statements.append({"source": source, "layer": self.layers[-1], "with": _contexts()})


def _contexts() -> list[str]:
    """The modes that are on, as the items of a `with` statement."""
    contexts = [] if torch.is_grad_enabled() else ["torch.no_grad()"]
    for kind in filter(torch.is_autocast_enabled, ("cpu", "cuda")):
        name = "cpu" if kind == device.gpu() else kind  # so that it also runs on the CPU
        contexts.append(f"torch.autocast({name!r}, dtype={torch.get_autocast_dtype(kind)})")
    return contexts


def _given(function: Any, kwargs: dict[str, Any]) -> dict[str, Any]:
    """Without the defaults, which torch's Python functions all hand on to a mode."""
    parameters = inspect.signature(function).parameters if inspect.isfunction(function) else {}
    defaults = {name: parameter.default for name, parameter in parameters.items()}
    return {k: v for k, v in kwargs.items() if k not in defaults or v is not defaults[k]}


class _Interpreter(torch.fx.Interpreter):
    """Runs an exported graph, whose nodes remember the modules that they came from."""

    def __init__(self, module: Any, tracer: GraphCapture) -> None:
        super().__init__(module)
        self.tracer = tracer

    def run_node(self, node: Any) -> Any:
        paths = [path for path, _ in (node.meta.get("nn_module_stack") or {}).values()]
        self.tracer.layers[-1] = paths[-1] if paths else ""
        return super().run_node(node)
