"""A program's lines, and the file that they make."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from textwrap import indent

from .profile import Profile

LIBRARIES = ("collections", "functools", "itertools", "math", "operator")
IMPORTS = {
    **{f"{name}.": f"import {name}" for name in LIBRARIES},
    "torch.": "import torch",
    "nn.": "import torch.nn as nn",
    "F.": "import torch.nn.functional as F",
    "checkpoint(": "from torch.utils.checkpoint import checkpoint",
    "flex_attention(": "from torch.nn.attention.flex_attention import flex_attention",
    "create_block_mask(": "from torch.nn.attention.flex_attention import create_block_mask",
    "TwoTensor(": "from torch.testing._internal.two_tensor import TwoTensor",
}
SEEDING = "torch.manual_seed(0)"
DEPENDS_ON_DATA = "a size or a number that depends on data"  # a feature
# Dynamo would otherwise break the graph there.
CAPTURING = """\
torch._dynamo.config.capture_dynamic_output_shape_ops = True
torch._dynamo.config.capture_scalar_outputs = True"""
FREEZING = """\
torch._inductor.config.freezing = True
torch.set_grad_enabled(False)"""


@dataclass(frozen=True)
class SourceDraft:
    definitions: tuple[str, ...] = ()  # of functions and classes that `forward` uses
    arguments: tuple[str, ...] = ()
    inputs: tuple[str, ...] = ()  # the statements of `inputs`
    members: tuple[str, ...] = ()  # of `__init__`; with none, `forward` is a function
    body: tuple[str, ...] = ()
    tensors: tuple[str, ...] = ()  # the names that later statements may use
    scalars: tuple[str, ...] = ()
    unread: tuple[str, ...] = ()  # results that would be dead code if they were not returned
    features: tuple[str, ...] = ()
    reserved: tuple[str, ...] = ()  # the names of a program that these lines are to go into

    @property
    def names(self) -> set[str]:
        """Every word in it, and those that are reserved."""
        text = "\n".join([*self.definitions, *self.inputs, *self.body])
        return {*re.findall(r"\w+", text), *self.reserved}

    def plus(self, **more: Sequence[str]) -> "SourceDraft":
        return replace(self, **{key: (*getattr(self, key), *new) for key, new in more.items()})

    def pruned(self, outputs: Sequence[str]) -> "SourceDraft":
        """Without the arguments that nothing uses."""
        expressions = [line.partition(" = ")[2] for line in self.inputs]
        used = re.findall(r"\w+", " ".join([*self.body, *outputs, *expressions]))
        unused = set(self.arguments).difference(used)
        return replace(
            self,
            arguments=tuple(name for name in self.arguments if name not in unused),
            inputs=tuple(x for x in self.inputs if unused.isdisjoint(re.findall(r"\w+", x))),
        )

    def source(self, outputs: Sequence[str], profile: Profile) -> str:
        body = list(self.body)
        if profile.autocast:
            mode = f'torch.autocast("cpu", dtype={profile.autocast})'
            body = [_block(f"with {mode}", body)]
        body.append(f"return {', '.join(outputs)}")
        if self.members:
            parts = self._module(body, profile)
        else:
            parts = [_block(f"def forward({', '.join(self.arguments)})", body)]
        text = "\n\n\n".join([*self.definitions, *parts, *self._inputs(profile)])
        settings = [CAPTURING] * (profile.captures and DEPENDS_ON_DATA in self.features)
        settings += [FREEZING] * (profile.freezes and bool(self.members))
        imports = imports_for(text) + ["import torch._inductor.config"] * (FREEZING in settings)
        return "\n\n".join(["\n".join(imports), *settings]) + f"\n\n\n{text}\n"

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


def imports_for(text: str) -> list[str]:
    return [
        line for use, line in IMPORTS.items() if re.search(rf"(?<![\w.]){re.escape(use)}", text)
    ]


def _block(header: str, lines: Sequence[str]) -> str:
    return f"{header}:\n" + indent("\n".join(lines), "    ")
