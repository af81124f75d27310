"""One program for a seed."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from random import Random
from typing import NamedTuple

from .errors import NoProgram
from .growth import grow
from .operands import Operands
from .opinfo import entries_named
from .profile import Options, draw_profile
from .registry import Add
from .subjects import draw_subject
from .validity import Validity
from .verification import is_valid, quick_eager

USUAL_NODES = (2, 3, 4, 5, 6, 8, 10)
FEW_NODES = (1, 1, 2, 2, 3)
MOST_EXTRA_NODES = 12  # for a formula to be finished, where no exact number was asked for
MOST_PROFILES = 16


class Generated(NamedTuple):
    source: str
    subject: str
    features: list[str]  # for coverage
    story: Sequence[str] = ()  # the edits that made it of another program


def generate(seed: str, options: Options) -> Generated:
    """Raises NoProgram if the options admit no program."""
    rng = Random(seed)
    with quick_eager():
        entries_named(tuple(options.ops))
        for attempt in range(MOST_PROFILES):
            if attempt == MOST_PROFILES // 2:  # no formula may fit the nodes or dtypes
                options = replace(options, strategy="random", focus=(), approach="")
            subject = draw_subject(rng, options)
            is_small = options.strategy == "small" or subject.add
            nodes = options.nodes or rng.choice(FEW_NODES if is_small else USUAL_NODES)
            profile = draw_profile(rng, options, subject.theme, subject.name)
            b = Operands(rng, profile, options.nodes or nodes + MOST_EXTRA_NODES)
            if _fill(b, nodes, subject.add) and (source := _finish(b)):
                return Generated(source, subject.name, features_of(b))
    raise NoProgram("no torch program can be made of those operators and dtypes")


def _fill(b: Operands, nodes: int, main: Add | None) -> bool:
    if main:
        before = b.between(0, nodes - 1) // 2
        if not (grow(b, before) and any(b.attempt(partial(main, b)) for _ in range(4))):
            return False
        nodes = min(max(nodes, len(b.draft.body) + b.one_of(0, 0, 1, 2)), b.most_statements)
    return grow(b, nodes)


def _finish(b: Operands) -> str | None:
    draft = b.draft
    # A second reader changes what may be fused, reused or dropped.
    extra = [x for x in draft.tensors if b.chance(0.12 if x.startswith("t") else 0.03)]
    outputs = list(dict.fromkeys([*draft.unread, *extra])) or draft.tensors[:1]
    # Without an unused argument, the later ones draw other values.
    sources = (each.source(outputs, b.profile) for each in (draft.pruned(outputs), draft))
    return next((each for each in sources if is_valid(each, Validity(asks_meta=False))), None)


def features_of(b: Operands) -> list[str]:
    called = re.findall(r"\.(\w+)\(", "\n".join(b.draft.body))
    flags = [name for name in ("grad", "special", "autocast", "n") if getattr(b.profile, name)]
    features = [*b.draft.features, *map(" then ".join, pairwise(called))]
    return sorted({*features, *(f"{name} with {flag}" for name in called for flag in flags)})
