"""What the user asked of a campaign, and the messages between its coordinator and its jobs."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from backends.build import Build
from backends.gpu import gpu_name
from backends.spec import Spec
from graphgen.options import GraphOptions
from graphgen.support import Features
from tensorsmith.feedback.messages import Advice, Harvest, Origin, Strategy
from tensorsmith.finding import Finding
from tensorsmith.probing import Lesson
from tensorsmith.trial import Result


@dataclass(frozen=True)
class Plan:
    specs: tuple[Spec, ...]
    graphs: GraphOptions
    seed: int
    jobs: int = 1
    seconds: float | None = None  # of this run
    tests: int | None = None  # of the whole campaign
    timeout: float | None = None
    memory: int | None = None
    reduce: bool = True
    invalid: bool = False
    known: frozenset[str] | None = None  # the ids in the known-bugs file
    gpu_jobs: int = 1  # at most, for each GPU
    exact_nodes: bool = False  # or else only the random graphs have `graphs.nodes`
    strategies: tuple[str, ...] = tuple(Strategy)
    feedback: bool = True
    corpus: tuple[Path, ...] = ()

    def peers_of(self, spec: Spec) -> tuple[Spec, ...]:
        """Those that may be asked for an opinion. Only a GPU's own jobs start workers on it."""
        return tuple(peer for peer in self.specs if gpu_name(peer) in (None, gpu_name(spec)))


@dataclass(frozen=True)
class Target:
    """One SPEC of the command line, proved to work."""

    spec: Spec
    build: Build
    levels: tuple[Spec, ...]


@dataclass(frozen=True)
class Batch:
    plan: Plan
    target: Target
    indices: range  # of the graphs to generate
    most_tests: int
    support: dict[str, Any]  # a snapshot, since the coordinator goes on learning
    discouraged: tuple[Features, ...]
    known: tuple[Finding, ...]
    advice: Advice
    is_slow: bool
    search_credit_s: float  # what input search may still spend


@dataclass
class Report:
    """What came of a batch."""

    next_index: int
    verdicts: Counter[tuple[str, str]] = field(default_factory=Counter)  # by full SPEC and verdict
    rewrites: Counter[str] = field(default_factory=Counter)
    repeats: list[tuple[str, Features]] = field(default_factory=list)  # id, and guilty node
    hits: list[tuple[Result, Origin]] = field(default_factory=list)
    lessons: list[Lesson] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)  # tracebacks of our own
    refusal: str = ""  # the latest
    obstacles: list[str] = field(default_factory=list)  # why a graph could not be generated
    breakdown: str = ""  # why the back end can no longer be trusted
    harvest: Harvest = field(default_factory=Harvest)
    search_credit_s: float = 0.0  # gained, or lost
