"""A program's lines, and the file that they make."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from textwrap import indent

from .profile import Profile

IMPORTS = {"nn": "import torch.nn as nn", "F": "import torch.nn.functional as F"}
SEEDING = "torch.manual_seed(0)"


@dataclass(frozen=True)
class Draft:
    arguments: tuple[str, ...] = ()
    inputs: tuple[str, ...] = ()  # the statements of `inputs`
    members: tuple[str, ...] = ()  # of `__init__`; with none, `forward` is a function
    body: tuple[str, ...] = ()
    tensors: tuple[str, ...] = ()  # the names that later statements may use
    scalars: tuple[str, ...] = ()
    unread: tuple[str, ...] = ()  # results that would be dead code if they were not returned
    features: tuple[str, ...] = ()

    def plus(self, **more: Sequence[str]) -> "Draft":
        return replace(self, **{key: (*getattr(self, key), *new) for key, new in more.items()})

    def source(self, outputs: Sequence[str], profile: Profile) -> str:
        body = list(self.body)
        if profile.autocast:
            body = [_block(f'with torch.autocast("cpu", dtype={profile.autocast})', body)]
        body.append(f"return {', '.join(outputs)}")
        if self.members:
            parts = self._module(body, profile)
        else:
            parts = [_block(f"def forward({', '.join(self.arguments)})", body)]
        parts += self._inputs(profile)
        text = "\n\n\n".join(parts)
        imports = [
            line for name, line in IMPORTS.items() if re.search(rf"(?<![\w.]){name}\.", text)
        ]
        return "\n".join(["import torch", *imports, "", "", text, ""])

    def _module(self, body: list[str], profile: Profile) -> list[str]:
        constructor = _block("def __init__(self)", ["super().__init__()", SEEDING, *self.members])
        forward = _block(f"def forward({', '.join(['self', *self.arguments])})", body)
        mode = "" if profile.training else ".eval()"
        mode += "" if profile.grad else ".requires_grad_(False)"
        model = _block("class Model(nn.Module)", [constructor, "", forward])
        return [model, f"forward = Model(){mode}"]

    def _inputs(self, profile: Profile) -> list[str]:
        given = f"({self.arguments[0]},)" if len(self.arguments) == 1 else ", ".join(self.arguments)
        lines = [SEEDING, *self.inputs, f"return {given or '()'}"]
        if not (profile.earlier and any(re.search(r"\bn\b", line) for line in self.inputs)):
            return [_block("def inputs()", lines)]
        calls = ", ".join(f"inputs({n})" for n in profile.earlier)
        return [
            _block(f"def inputs(n={profile.n})", lines),
            _block("def earlier_calls()", [f"return [{calls}]"]),
        ]


def _block(header: str, lines: Sequence[str]) -> str:
    return f"{header}:\n" + indent("\n".join(lines), "    ")
