"""A finding: one bug, with its smallest case, its culprit, and how often it was hit."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from pydantic import ConfigDict, Field, TypeAdapter, with_config

from tensorsmith.backends.build import Build
from tensorsmith.backends.spec import Spec, read_spec
from tensorsmith.cause import Cause
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.serialisation import dump_check, load_check, released_keys
from tensorsmith.execute.test import Check
from tensorsmith.graphgen.disk import Files, one_line, read_text
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.program import Program
from tensorsmith.harm import Retest
from tensorsmith.migrations.records import upgraded_finding
from tensorsmith.oracles.verdict import Kind
from tensorsmith.signature import Signature

DESCRIPTION, FORMAT = "finding.json", 1
ID_LENGTH = 10  # hex digits
SCHEME = 2  # of ids. Whatever changes one needs a new scheme, and its part in `migrations/`
MOST_SIGNATURES = 40  # of one finding


class State(StrEnum):
    OPEN = "open"
    FIXED = "fixed"  # opens again if it is hit
    IGNORED = "ignored"
    KNOWN = "known"  # listed in the known-bugs file
    INHERITED = "inherited"  # the baseline has it too
    UNTESTABLE = "untestable"  # the baseline cannot run its case

    @staticmethod
    def by_baseline(has_it: bool | None) -> "State":
        return {True: State.INHERITED, False: State.OPEN, None: State.UNTESTABLE}[has_it]


class Mark(StrEnum):
    FLAKY = "flaky"
    UNREDUCED = "unreduced"
    REFERENCE_SUSPECT = "reference-suspect"
    TRANSLATION_SUSPECT = "translation-suspect"
    DISPUTED = "spec-silent"
    INVALID_GRAPH = "invalid-graph"
    AWAITS_GPU = "awaits-gpu"
    GPU_ONLY = "gpu-only"
    CPU_TOO = "cpu-too"
    OWN_FAULT = "tensorsmith-failed"


@dataclass(frozen=True)
class Suspect:
    """A place in the compiler's source where the fault may be."""

    file: str  # from its package's own name on
    line: int  # 0 if only the file is known
    function: str
    source: str = ""  # the text from that line on, a few lines at most


@dataclass(frozen=True)
class BugVariant:
    """Another way in which a finding's cause shows."""

    id: str  # it has a folder of its own, beside the finding's: `../ID`
    verdict: str
    title: str
    symptom: str


@with_config(ConfigDict(arbitrary_types_allowed=True))
@dataclass(frozen=True)
class Finding:
    id: str
    compiler: str
    backend: str  # the full SPEC at the lowest failing level
    verdict: str
    title: str
    culprit: str
    nodes: int
    symptom: str  # "y[0] is 3, expected 0", or the compiler's message
    evidence: Mapping[str, Any] = field(default_factory=dict)
    others: Mapping[str, str] = field(default_factory=dict)  # what other back ends gave
    # With several builds of the compiler in use: whether each has it, or None if nobody can tell.
    builds: Mapping[str, bool | None] = field(default_factory=dict)
    marks: tuple[str, ...] = ()
    # One for each form in which it has been hit. An earlier release's finding has none at first.
    signatures: tuple[Signature, ...] = ()
    outcome: Mapping[str, Any] = field(default_factory=dict)  # its status, message and frames
    # The operators that show the same bug in one another's place.
    family: Annotated[tuple[str, ...], Field(alias="kin")] = ()
    # The passes whose removal fixes it.
    fixed_by: Annotated[tuple[str, ...], Field(alias="cure")] = ()
    trigger: str = ""  # what makes it pass: "Pow's operands are swapped"
    dtypes: tuple[str, ...] = ()  # of its tensors
    corners: tuple[str, ...] = ()  # what it needs and real models seldom have: "an empty tensor"
    retests: tuple[Retest, ...] = ()
    aliases: tuple[str, ...] = ()  # other ids that mean this bug, such as another symptom's
    former_ids: tuple[
        str, ...
    ] = ()  # under an earlier scheme, if `migrations/` had to work them out
    suspects: tuple[Suspect, ...] = ()  # the likeliest first
    cause: Cause | None = None  # None if it is flaky, unreduced or an earlier release's
    variants: tuple[BugVariant, ...] = ()
    owner: str = ""  # the dependency that is at fault, if the compiler only calls it
    changed: tuple[str, ...] = ()  # the lines of the campaign's change that it runs, as FILE:LINE
    passes_on: str = ""  # the baseline, if that passes its case
    since: str = ""  # what `bisect` found
    note: str = ""  # the user's
    check: Annotated[Check, Field(exclude=True)] = NUMERIC
    count: int = 1
    state: str = State.OPEN

    @property
    def is_apart(self) -> bool:
        """Kept and listed, but not held against the compiler."""
        return self.verdict in (Kind.SPECIAL, Kind.UNDECIDED)

    @property
    def is_open(self) -> bool:
        return self.state == State.OPEN and not self.is_apart

    @property
    def ids(self) -> tuple[str, ...]:
        """Its own, and its variants'."""
        return self.id, *(variant.id for variant in self.variants)

    @property
    def spec(self) -> Spec:
        return read_spec(self.backend)

    def with_signatures(self, signatures: Iterable[Signature]) -> "Finding":
        """With these too. Of two with one graph, one that the other covers is left out."""

        def spares(first: Signature, second: Signature) -> bool:
            return first.pattern == second.pattern and first.covers(second)

        own = list(self.signatures)
        for new in signatures:
            if not any(spares(old, new) for old in own):
                kept = [new if spares(new, old) else old for old in own]
                own = [each for at, each in enumerate([*kept, new]) if each not in kept[:at]]
        result = tuple(own[:MOST_SIGNATURES])
        return self if result == self.signatures else replace(self, signatures=result)

    def is_covered_by(self, signatures: Sequence[Signature]) -> bool:
        own = self.signatures
        return bool(own) and all(any(other.covers(each) for other in signatures) for each in own)

    def builds_with(self, build: Build) -> dict[str, bool | None]:
        names = (build.version, build.long_name)
        return {name: name in names or has_it for name, has_it in self.builds.items()}

    def to_json(self) -> dict[str, Any]:
        fields: dict[str, Any] = _CODEC.dump_python(self, by_alias=True, warnings=False)
        return fields | released_keys(self.check) | {"check": dump_check(self.check)}

    @staticmethod
    def from_json(stored: Mapping[str, Any]) -> "Finding":
        stored = upgraded_finding(stored)
        return _CODEC.validate_python({**stored, "check": load_check(stored["check"])})


_CODEC = TypeAdapter(Finding)


@dataclass(frozen=True)
class Triaged:
    finding: Finding
    files: Files | None = None  # None for a duplicate
    program: Program | None = None  # the one in those files


def finding_in(folder: Path) -> Finding | None:
    """The finding whose folder this is, if it is one and names a back end."""
    path = folder / DESCRIPTION
    if not path.is_file():
        return None
    try:
        fields = json.loads(read_text(path))
        if fields["format"] > FORMAT:
            raise BadInput(f"{path} has format {fields['format']}; this tensorsmith reads {FORMAT}")
        finding = Finding.from_json(fields)
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise BadInput(f"{path} is not a finding's description: {one_line(error)}") from None
    return None if finding.compiler == "command" else finding
