"""Calling a program, and reading all that its caller could see."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import combinations
from typing import Any

import numpy as np
import torch

from ...worker.wire import Tensor
from . import state
from .loading import Instance, seed
from .memory import is_dense, overlap, share_storage
from .observation import ARGUMENTS, GRADIENT, OUTPUT, Observation

BITS = {1: torch.uint8, 2: torch.int16}  # by size, for the floats that numpy lacks
Reader = Callable[[str, Any], None]


class Run:
    """One call of `function`, which is the instance's `forward` or its compiled form.

    `mode` is active while the program runs. `on_read` is shown each value that is recorded.
    """

    def __init__(
        self,
        instance: Instance,
        function: Callable[..., Any],
        mode: AbstractContextManager[Any] | None = None,
        on_read: Reader | None = None,
    ) -> None:
        self.instance, self.function = instance, function
        self.mode, self.on_read = mode or nullcontext(), on_read
        self.seen = Observation()
        self.outputs: dict[str, torch.Tensor] = {}
        self.sources: dict[str, tuple[Any, torch.Tensor]] = {}  # to differentiate by

    def __call__(self, arguments: Sequence[Any]) -> Any:
        """A further call, of which nothing is recorded."""
        return self.function(*arguments)

    def forward(self, random_seed: int = 0) -> None:
        earlier, arguments = self.instance.earlier_calls(), self.instance.inputs()
        before = {name: _version(t) for name, t in self._held(arguments).items()}
        for name, tensor in self._held(arguments).items():
            self._add_source(name, tensor)
        self.seen.spreads_arguments = not self.instance.returns_one_argument
        seed(random_seed)
        with self.mode:
            for earlier_arguments in earlier:
                self.function(*earlier_arguments)
            output = self.function(*arguments)
        self.seen.structure = state.structure(output)
        returned, held = dict(state.leaves(OUTPUT, output)), self._held(arguments)
        self.outputs = {name: v for name, v in returned.items() if isinstance(v, torch.Tensor)}
        self.seen.requires_grad = [name for name, t in self.outputs.items() if t.requires_grad]
        grads = {f"{name}.grad": t.grad for name, t in held.items() if t.is_leaf}
        grads = {name: grad for name, grad in grads.items() if grad is not None}
        for name, value in (returned | dict(state.leaves(ARGUMENTS, arguments)) | held).items():
            self._read(name, value)
        for name, grad in grads.items():
            self._read(name, grad)
        self._find_aliases(self.outputs | held)
        self.seen.written = [n for n, t in held.items() if before.get(n) != _version(t)] + [*grads]

    def backward(self) -> None:
        """The gradients of a weighted sum of the outputs."""
        outputs = [self.outputs[name] for name in self.seen.requires_grad]
        if not (outputs and self.sources) or self.seen.unreadable:
            return
        weights = [weights_like(output) for output in outputs]
        sources = [source for source, _ in self.sources.values()]
        with self.mode:
            gradients = torch.autograd.grad(outputs, sources, weights, allow_unused=True)
        for name, gradient in zip(self.sources, gradients, strict=True):
            if gradient is not None:
                self._read(GRADIENT + name, gradient)

    def _state(self) -> dict[str, torch.Tensor]:
        return state.global_tensors(self.instance.module)

    def _held(self, arguments: tuple[Any, ...]) -> dict[str, torch.Tensor]:
        return dict(state.tensors(ARGUMENTS, arguments)) | self._state()

    def _add_source(self, name: str, tensor: torch.Tensor) -> None:
        if not tensor.requires_grad:
            return
        if tensor.is_leaf:
            self.sources[name] = tensor, tensor
            return
        # The call may overwrite it, and a compiler may send a view's gradient straight to its base.
        base = tensor if tensor._base is None or not tensor._base.requires_grad else tensor._base
        self.seen.non_leaves[name] = name if base is tensor else f"{name}._base"
        self.sources[name] = torch.autograd.graph.get_gradient_edge(base), base

    def _read(self, name: str, value: Any) -> None:
        seen = self.seen
        if isinstance(value, torch.Tensor):
            seen.types[name] = str(value.dtype).removeprefix("torch.")
            seen.shapes[name] = list(value.shape)
            if value.is_meta:
                return
            try:
                seen.values[name] = _copied(value)
            except (RuntimeError, TypeError) as error:
                seen.unreadable[name] = str(error).strip().partition("\n")[0]
                return
        elif (array := _numbers(value)) is not None:
            seen.types[name] = f"Python {type(value).__name__}"
            seen.values[name] = Tensor.of(array)
        else:
            is_plain = isinstance(value, str | bytes | int | torch.dtype | slice | type(None))
            seen.types[name] = repr(value) if is_plain else f"Python {type(value).__name__}"
            return
        if self.on_read:
            self.on_read(name, value)

    def _find_aliases(self, named: dict[str, torch.Tensor]) -> None:
        by_storage: dict[int, list[str]] = {}
        for name, tensor in named.items():
            if is_dense(tensor) and name not in self.seen.unreadable:
                by_storage.setdefault(tensor.untyped_storage().data_ptr(), []).append(name)
        for names in by_storage.values():
            for a, b in combinations(names, 2):
                if share_storage(named[a], named[b]):
                    self.seen.aliases.append((a, b, overlap(named[a], named[b])))


def weights_like(output: torch.Tensor) -> torch.Tensor:
    """Small whole numbers that differ from element to element."""
    return (torch.arange(output.numel()) % 3 + 1).reshape(output.shape).to(output)


def _version(tensor: torch.Tensor) -> tuple[int, int]:
    return id(tensor), 0 if tensor.is_inference() else tensor._version


def _numbers(value: Any) -> np.ndarray | None:
    if not isinstance(value, bool | int | float | complex | np.ndarray | np.generic):
        return None
    array = np.array(value)
    if array.dtype.kind == "c":
        return np.stack([array.real, array.imag], axis=-1)
    return array if array.dtype.kind in "biuf" else None


def _copied(tensor: torch.Tensor) -> Tensor:
    tensor = tensor.detach()
    if is_dense(tensor) and tensor.numel():
        # A kernel would read past the storage's end, where this raises.
        tensor.as_strided(tensor.shape, tensor.stride(), tensor.storage_offset())
    tensor = tensor.dequantize() if tensor.is_quantized else tensor.to_dense()
    tensor = tensor.to("cpu", copy=True).resolve_conj().resolve_neg().contiguous()
    tensor = torch.view_as_real(tensor) if tensor.is_complex() else tensor
    dtype = str(tensor.dtype).removeprefix("torch.")
    if dtype.startswith(("bfloat", "float8")):
        bits = tensor.view(BITS[tensor.element_size()]).numpy()
        return Tensor(dtype, bits.view(f"u{bits.itemsize}"))
    return Tensor(dtype, tensor.numpy())
