"""One call of a program that is being written, run in eager line by line."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from importlib import import_module
from types import CodeType
from typing import Any

import torch
from torch.nn.attention.flex_attention import create_block_mask
from torch.testing._internal.two_tensor import TwoTensor
from torch.utils.checkpoint import checkpoint

from .draft import LIBRARIES, SourceDraft
from .profile import Profile
from .stand_ins import flex_attention

Names = Mapping[str, Any]
IMPORTED = {"torch": torch, "nn": torch.nn, "F": torch.nn.functional, "checkpoint": checkpoint}
IMPORTED |= {each.__name__: each for each in (create_block_mask, flex_attention, TwoTensor)}
IMPORTED |= {name: import_module(name) for name in LIBRARIES}


class Scope:
    def __init__(self, draft: SourceDraft, profile: Profile, n: int | None, given: Names) -> None:
        self.profile = profile
        self.module = torch.nn.Module()
        self.names: dict[str, Any] = {**IMPORTED, "self": self.module, "n": n, **given}
        seeded = torch.Generator().manual_seed(0).get_state()
        self._random_states = {"inputs": seeded, "members": seeded}
        for definition in draft.definitions:
            self.run(definition)
        for line in draft.members:
            self.add_member(line)
        for line in draft.inputs:
            self.add_input(line)
        for line in draft.body:
            self.run(line)

    def add_input(self, line: str) -> None:
        self._set_up("inputs", line)

    def add_member(self, line: str) -> None:
        self._set_up("members", line)
        self.module.train(self.profile.training)
        if not self.profile.grad:
            self.module.requires_grad_(False)

    def run(self, statement: str) -> None:
        with self._as_forward():
            exec(_compiled(statement, "exec"), self.names)

    def evaluate(self, expression: str) -> Any:
        with self._as_forward():
            return eval(_compiled(expression, "eval"), self.names)

    def _set_up(self, section: str, line: str) -> None:
        """Each section of the file seeds the generator, and draws from it in order."""
        torch.set_rng_state(self._random_states[section])
        exec(_compiled(line, "exec"), self.names)
        self._random_states[section] = torch.get_rng_state()

    @contextmanager
    def _as_forward(self) -> Iterator[None]:
        if self.profile.autocast:
            with torch.autocast("cpu", dtype=self.profile.autocast):
                yield
        else:
            yield


@lru_cache(maxsize=512)
def _compiled(source: str, mode: str) -> CodeType:
    return compile(source, "<draft>", mode)
