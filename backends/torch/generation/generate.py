"""One program for a seed."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import pairwise
from random import Random
from typing import NamedTuple
from unittest import mock

import torch

from .errors import Impossible
from .operands import Operands
from .opinfo import entries_named
from .profile import Options, draw_profile
from .registry import GENERATORS
from .statements.control import eager_cond, eager_while_loop

USUAL_NODES = (2, 3, 4, 5, 6, 8, 10)
FEW_NODES = (1, 1, 2, 2, 3)
MOST_EXTRA_NODES = 8  # for a formula to be finished, where no exact number was asked for
MOST_FAILURES = 40  # in a row
MOST_PROFILES = 12


class Generated(NamedTuple):
    source: str
    subject: str  # its theme, or the formula that it is built around
    features: list[str]  # for coverage


def generate(seed: str, options: Options) -> Generated:
    """Raises Impossible if the options admit no program."""
    rng = Random(seed)
    with _quick_eager():
        entries_named(tuple(options.ops))
        for _ in range(MOST_PROFILES):
            nodes = options.nodes or rng.choice(
                FEW_NODES if options.strategy == "small" else USUAL_NODES
            )
            most = options.nodes or nodes + MOST_EXTRA_NODES
            b = Operands(rng, draw_profile(rng, options), most)
            if _fill(b, nodes):
                return _finish(b)
    raise Impossible("no torch program can be made of those operators and dtypes")


@contextmanager
def _quick_eager() -> Iterator[None]:
    stand_ins = mock.patch.multiple(torch, cond=eager_cond, while_loop=eager_while_loop)
    with stand_ins, torch.enable_grad(), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield


def _fill(b: Operands, nodes: int) -> bool:
    topics, failures = b.profile.topics, 0
    while len(b.draft.body) < nodes and failures < MOST_FAILURES:
        generators = GENERATORS[b.rng.choices(list(topics), list(topics.values()))[0]]
        add = b.rng.choices(generators, [each.weight for each in generators])[0].add
        if any(b.attempt(partial(add, b)) for _ in range(2)):
            b.note(add.__name__)
            failures = 0
        else:
            failures += 1
    return failures < MOST_FAILURES


def _finish(b: Operands) -> Generated:
    draft, profile = b.draft, b.profile
    # A second reader changes what may be fused, reused or dropped.
    extra = [x for x in draft.tensors if b.chance(0.12 if x.startswith("t") else 0.03)]
    outputs = list(dict.fromkeys([*draft.unread, *extra])) or draft.tensors[:1]
    called = re.findall(r"\.(\w+)\(", "\n".join(draft.body))
    flags = [name for name in ("grad", "special", "autocast", "n") if getattr(profile, name)]
    features = [*draft.features, *map(" then ".join, pairwise(called))]
    features += [f"{name} with {flag}" for name in called for flag in flags]
    return Generated(draft.source(outputs, profile), profile.theme, sorted(set(features)))
