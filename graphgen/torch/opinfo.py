"""OpInfo, the table of operators and sample arguments that torch's own tests use."""

import difflib
import re
from collections.abc import Sequence
from functools import cache, cached_property
from itertools import islice
from operator import attrgetter
from typing import Any

import torch

from .errors import NoProgram
from .profile import DTYPES
from .program.loading import seed

MOST_SAMPLES = 300  # some entries have thousands
LEFT_OUT = re.compile(
    r"^_(?!_)|^torch\.|^native_|^unsafe_|_backward$|jiterator|sparse|hash_tensor"  # not public
    r"|^masked\.|^(item|equal|allclose|broadcast_shapes|chalf)$"  # give no plain tensor
    r"|empty|^resize"  # uninitialised
    r"|^as_strided"  # what it reads depends on a layout that a compiler may choose
    r"|svd$|lowrank|eigh?$|eigvals$|lstsq"  # more than one result is right
)
# Their kernels trust pivots, lengths or offsets, so these get a sample's very values.
AS_SAMPLED = re.compile(r"lu_|ldl_solve|ormqr|householder|ctc_loss|embedding_bag|multilabel_margin")
# Those that inductor writes no code for are drawn less often.
SELDOM = re.compile(r"^(linalg|fft|signal|special\.(?!i|e|x|l|n))|^(rand|bernoulli|multinomial)")


class OpInfoEntry:
    def __init__(self, info: Any) -> None:
        self.info, self.name = info, info.name
        self.aliases = [alias.name.removeprefix("torch.") for alias in info.aliases]
        self.dtypes = [dtype for dtype in DTYPES if dtype in info.supported_dtypes("cpu")]
        self.is_elementwise = type(info).__name__ in ("UnaryUfuncInfo", "BinaryUfuncInfo")
        self.is_exact = torch.int64 in self.dtypes and not info.promotes_int_to_float
        self.is_as_sampled = bool(AS_SAMPLED.search(self.name))
        self.weight = 0.4 if SELDOM.search(self.name) or self.is_as_sampled else 1.0

    @cached_property
    def samples(self) -> list[Any]:
        """In its first dtype. They are slow to make, and depend only on the build."""
        with torch.random.fork_rng(devices=[]):
            seed()
            return list(islice(self.info.sample_inputs("cpu", self.dtypes[0]), MOST_SAMPLES))


def function_named(name: str) -> str | None:
    """As source, if torch has it."""
    try:
        attrgetter(name)(torch)
    except AttributeError:
        return None
    return f"torch.{name}".replace("torch.nn.functional.", "F.")


@cache
def entries() -> list[OpInfoEntry]:
    try:
        from torch.testing._internal.common_methods_invocations import op_db
    except ImportError as error:
        advice = "pip install expecttest" if error.name == "expecttest" else str(error)
        raise NoProgram(f"torch's table of operators cannot be imported: {advice}") from error
    found = [OpInfoEntry(info) for info in op_db if not LEFT_OUT.search(info.name)]
    return [entry for entry in found if entry.dtypes]


@cache
def entries_named(names: Sequence[str]) -> list[OpInfoEntry]:
    """All of them for no names. `relu`, `F.relu` and `nn.functional.relu` are one."""
    known: dict[str, list[OpInfoEntry]] = {}
    for entry in entries():
        for name in (entry.name, *entry.aliases):
            known.setdefault(_plain(name), []).append(entry)
    for name in names:
        if _plain(name) not in known:
            close = difflib.get_close_matches(_plain(name), known, n=1)
            hint = f" Did you mean {close[0]}?" if close else ""
            raise NoProgram(f"{name!r} is no operator that torch programs can be made of.{hint}")
    return [entry for name in names for entry in known[_plain(name)]] or entries()


def spellings_of(names: Sequence[str]) -> list[str]:
    """These operators' names and aliases, bare of their modules."""
    named = entries_named(tuple(names)) if names else []
    return sorted({x.rpartition(".")[2] for entry in named for x in (entry.name, *entry.aliases)})


def _plain(name: str) -> str:
    return re.sub(r"^(torch\.)?(nn\.functional\.|f\.)?", "", name.lower())
