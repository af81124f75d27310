"""Calling a program, and reading all that its caller could see."""

import random
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from itertools import combinations
from typing import Any

import torch
from torch.autograd import forward_ad

from ...graphgen.faults import as_ours
from ...graphgen.torch.program.loading import Arguments, Instance, call, seed
from .memory import is_dense, overlap, share_storage
from .observation import AFTER_CALL, ARGUMENTS, EARLIER, GRADIENT, OUTPUT, TANGENT, Observation
from .reachable import DEEPEST, MOST_VALUES, Reachable, state_of
from .reading import Reader, Watcher, version_of

RETURNED = (OUTPUT, EARLIER)


class ObservedRun:
    """The calls of `function`, which is the instance's `forward` or its compiled form.

    `mode` is active while the program runs. `on_read` is shown each value that is recorded.
    """

    def __init__(
        self,
        instance: Instance,
        function: Callable[..., Any],
        mode: AbstractContextManager[Any] | None = None,
        on_read: Watcher | None = None,
    ) -> None:
        self.instance, self.function, self.mode = instance, function, mode or nullcontext()
        self.seen = Observation()
        self.reader = Reader(self.seen, str(instance.folder), on_read)
        self.outputs: dict[str, torch.Tensor] = {}
        self.sources: dict[str, Any] = {}  # to differentiate by

    def __call__(self, arguments: Arguments) -> Any:
        """A further call, of which nothing is recorded."""
        return call(self.function, arguments)

    def forward(self, random_seed: int = 0) -> None:
        """Python's `random` starts the same whatever the seed, since a compiler must follow it."""
        earlier, arguments = self.instance.calls_in_turn()
        self.seen.stars = self.instance.stars
        seed(random_seed)
        random.seed(0)
        with as_ours():
            before = Reachable(self.instance, {ARGUMENTS: arguments, **state_of(self.instance)})
            versions = _versions(before)
            self._find_sources(before)
        results = [self._earlier_call(number, each) for number, each in enumerate(earlier, 1)]
        with self.mode:
            output = call(self.function, arguments)
        with as_ours():
            roots = {OUTPUT: output, ARGUMENTS: arguments, **state_of(self.instance)}
            after = self._reached(roots | ({EARLIER: results} if results else {}))
            self._read(after, versions)
            self.outputs = after.tensors(OUTPUT)
            self.seen.requires_grad = [name for name, t in self.outputs.items() if t.requires_grad]
            self._find_aliases(after.tensors())

    def backward(self) -> None:
        """The gradients of a weighted sum of the outputs."""
        outputs = [self.outputs[name] for name in self.seen.requires_grad]
        if not (outputs and self.sources) or self.seen.unreadable.keys() & self.outputs:
            return
        weights, sources = list(map(weights_like, outputs)), list(self.sources.values())
        with self.mode:
            gradients = torch.autograd.grad(outputs, sources, weights, allow_unused=True)
        with as_ours():
            for name, gradient in zip(self.sources, gradients, strict=True):
                if gradient is not None:
                    self.reader.read(GRADIENT + name, gradient)
                    self.seen.results.append(GRADIENT + name)

    def _earlier_call(self, number: int, arguments: Arguments) -> Any:
        """Its results are read now, and again at the end, since a later call may write to them."""
        with as_ours():
            versions = _versions(Reachable(self.instance, {ARGUMENTS: arguments}))
        with self.mode:
            output = call(self.function, arguments)
        with as_ours():
            reached = self._reached({OUTPUT: output, ARGUMENTS: arguments})
            self._read(reached, versions, AFTER_CALL.format(number))
        return output

    def _reached(self, roots: dict[str, Any]) -> Reachable:
        """The program's generators run as they are emptied."""
        return Reachable(self.instance, roots, self.mode)

    def _read(self, reached: Reachable, before: dict[str, object], prefix: str = "") -> None:
        seen, versions = self.seen, _versions(reached)
        self.reader.forget()
        places = {name: place for name, (place, _) in reached.containers.items()} | reached.leaves
        for name, (place, parts) in reached.containers.items():
            seen.types[prefix + name] = self.reader.in_words(parts.description)
            seen.containers[prefix + name] = parts.probe
            if parts.is_opaque and (place.root in RETURNED or parts.description == "iterator"):
                seen.opaque.append(prefix + name)
        for name, place in places.items():
            is_changed = place.root in RETURNED or before.get(name) != versions[name]
            names = self._read_leaf(prefix, name, place.value) if name in reached.leaves else []
            seen.results += [prefix + name] * is_changed + names
            seen.optional += [prefix + name, *names] * place.is_internal
            is_state = place.root not in (*RETURNED, ARGUMENTS)
            seen.changes_state |= is_state and (is_changed or bool(names))
        deleted = [prefix + name for name in before if name not in versions]
        seen.results += deleted
        seen.changes_state |= not all(name.startswith(prefix + ARGUMENTS) for name in deleted)
        for name in reached.beyond:
            limits = f"{MOST_VALUES:,} values or {DEEPEST} levels"
            seen.unreadable[prefix + name] = f"it lies beyond the first {limits}"
            seen.results.append(prefix + name)

    def _read_leaf(self, prefix: str, name: str, value: Any) -> list[str]:
        """Gives the names of the derivatives that a tensor carries, which are read too."""
        self.reader.read(prefix + name, value)
        if not isinstance(value, torch.Tensor):
            return []
        carried = {f"{name}.grad": value.grad if value.is_leaf else None}
        if forward_ad._current_level >= 0 and is_dense(value):
            carried[TANGENT.format(name)] = forward_ad.unpack_dual(value).tangent
        carried = {prefix + key: each for key, each in carried.items() if each is not None}
        for key, derivative in carried.items():
            self.reader.read(key, derivative)
        return list(carried)

    def _find_sources(self, reached: Reachable) -> None:
        """Each tensor once, under its first name."""
        firsts = {id(t): name for name, t in reversed(reached.tensors().items())}
        for name, tensor in reached.tensors().items():
            if not tensor.requires_grad or firsts[id(tensor)] != name:
                continue
            if tensor.is_leaf:
                self.sources[name] = tensor
                continue
            # The call may overwrite it, and a compiler may send a view's gradient to its base.
            is_base = tensor._base is None or not tensor._base.requires_grad
            self.seen.non_leaves[name] = name if is_base else f"{name}._base"
            base = tensor if is_base else tensor._base
            self.sources[name] = torch.autograd.graph.get_gradient_edge(base)

    def _find_aliases(self, named: dict[str, torch.Tensor]) -> None:
        by_storage: dict[int, list[str]] = {}
        for name, tensor in named.items():
            if is_dense(tensor) and name not in self.seen.unreadable:
                by_storage.setdefault(tensor.untyped_storage().data_ptr(), []).append(name)
        for names in by_storage.values():
            for a, b in combinations(names, 2):
                if share_storage(named[a], named[b]):
                    is_same = named[a] is named[b]
                    self.seen.aliases.append((a, b, is_same or overlap(named[a], named[b])))


def weights_like(output: torch.Tensor) -> torch.Tensor:
    """Small whole numbers that differ from element to element."""
    return (torch.arange(output.numel()) % 3 + 1).reshape(output.shape).to(output)


def _versions(reached: Reachable) -> dict[str, object]:
    """By name, something that changes whenever the value does."""
    containers = {name: parts.description for name, (_, parts) in reached.containers.items()}
    return containers | {name: version_of(place.value) for name, place in reached.leaves.items()}
