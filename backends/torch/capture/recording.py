"""Eager runs that note a program's arguments, and what each statement gives and writes."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import torch
from torch.utils._pytree import tree_leaves

from ....graphgen.torch.program.loading import Instance, ProgramFolder, call
from ....oracles.torch.observing import ObservedRun
from .values import Snapshots, is_plain


def run(instance: Instance, _: Snapshots, twice: bool = False) -> dict[str, Any]:
    """Raises what the program raises; and with `twice`, if it does not show the same again."""
    if twice:
        if _shown_by(instance) != _shown_by(ProgramFolder(instance.folder).load()):
            raise ValueError("two runs of the program differ")
        return {}
    earlier, last = instance.calls_in_turn()
    for given in earlier:
        call(instance.forward, given)
    call(instance.forward, last)
    return {}


def _shown_by(instance: Instance) -> list[object]:
    observed = ObservedRun(instance, instance.forward)
    observed.forward()
    return [tensor.content() for tensor in observed.seen.encoded()]


def arguments(instance: Instance, snapshots: Snapshots) -> dict[str, Any]:
    """For each call, their sources; and their keywords, if they are not given by position."""
    calls = instance.calls()
    values = [list(given.values()) if isinstance(given, dict) else given for given in calls]
    keywords = [list(given) if isinstance(given, dict) else None for given in calls]
    return {"calls": list(map(snapshots.sources, values)), "keywords": keywords}


def record(instance: Instance, snapshots: Snapshots) -> dict[str, Any]:
    """Run a program whose `forward` calls `_record` on entry and after each statement."""
    recorders = []
    for given in instance.calls():
        recorders.append(Recorder(snapshots))
        vars(instance.module)["_record"] = recorders[-1].note
        call(instance.forward, given)
    last = recorders[-1]
    return {
        "values": [recorder.values for recorder in recorders],
        "storages": last.storages,
        "written": last.written,
        "same": last.same,
    }


class Recorder:
    """Of one call."""

    def __init__(self, snapshots: Snapshots) -> None:
        # By statement: the variables that it binds or writes to, as they are after it.
        self.values: dict[str, dict[str, str | None]] = {}
        self.written: dict[str, list[int]] = {}  # by statement: storages
        self.storages: dict[str, list[int]] = {}  # by variable
        self.same: dict[str, str] = {}  # a variable, and an earlier one with the very same tensor
        self._snapshots = snapshots
        self._variables: dict[str, Any] = {}
        self._versions: dict[str, list[int]] = {}

    def note(self, statement: str, getters: Mapping[str, Callable[[], Any]]) -> None:
        """`statement` is empty on entry. `getters` read the variables that it may have bound."""
        changed = [
            name for name, old in self._versions.items() if old != _versions(self._variables[name])
        ]
        self.written[statement] = [storage for name in changed for storage in self.storages[name]]
        bound = {}
        for name, get in getters.items():
            with suppress(NameError):  # it is bound in a branch that was not taken
                bound[name] = get()
        for name, value in bound.items():
            twins = (other for other, old in self._variables.items() if old is value)
            if torch.is_tensor(value) and (twin := next(twins, name)) != name:
                self.same[name] = twin
            self._variables[name] = value
            self.storages[name] = list(map(self._snapshots.storage_of, _tensors(value)))
        names = [*changed, *bound]
        self._versions |= {name: _versions(self._variables[name]) for name in names}
        if statement:
            sources = (self._snapshots.sources([self._variables[name]])[0] for name in names)
            self.values[statement] = dict(zip(names, sources, strict=True))


def _tensors(value: Any) -> list[Any]:
    return list(filter(is_plain, tree_leaves(value)))


def _versions(value: Any) -> list[int]:
    return [0 if tensor.is_inference() else tensor._version for tensor in _tensors(value)]
