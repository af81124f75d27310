"""What the user asked of a campaign, and the messages between its coordinator and its jobs."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from tensorsmith.backends.build import Build
from tensorsmith.backends.runner.gpu import gpu_of
from tensorsmith.backends.spec import Spec
from tensorsmith.backends.worker.driver import OwnPattern
from tensorsmith.campaign.store.schema import Count, Key, new_run
from tensorsmith.coverage.survey import Survey
from tensorsmith.execute.support_cache import Refusals
from tensorsmith.execute.support_finder import SupportAnswer
from tensorsmith.execute.test import Result
from tensorsmith.feedback.focus import Focus
from tensorsmith.feedback.messages import Advice, Feedback, Origin, Strategy
from tensorsmith.finding import Finding, Triaged
from tensorsmith.graphgen.options import GraphOptions
from tensorsmith.graphgen.support import Features
from tensorsmith.known import KnownBugs
from tensorsmith.oracles.timing import Bar
from tensorsmith.signature import Signature


def say_nothing(_: str) -> None:
    """A lambda could not be sent to a job."""


@dataclass(frozen=True)
class Plan:
    specs: tuple[Spec, ...]
    graphs: GraphOptions  # as the user wrote them
    seed: int
    jobs: int = 1
    seconds: float | None = None  # of this run
    tests: int | None = None  # of the whole campaign
    timeout: float | None = None
    memory: int | None = None
    reduce: bool = True
    invalid: bool = False
    known: KnownBugs = field(default_factory=KnownBugs)
    gpu_jobs: int | None = None  # at most, for each GPU; None: as its memory allows
    exact_nodes: bool = False  # or else only the random graphs have `graphs.nodes`
    strategies: tuple[str, ...] = tuple(Strategy)
    feedback: bool = True
    corpus: tuple[Path, ...] = ()
    timing: Bar | None = None
    baselines: dict[Spec, Spec] = field(default_factory=dict)  # by the SPEC that they stand behind
    focus: Focus | None = None
    format: str | None = None  # None: every one that a back end takes
    is_about_a_change: bool = False  # with --changed or --diff
    diff: str = ""
    say: Callable[[str], object] = field(default=say_nothing, compare=False)  # how a start-up goes
    run: str = field(default_factory=new_run)

    @property
    def shares_an_index(self) -> bool:
        """Whether its programs are as any campaign's, with no flag to narrow or widen them."""
        is_usual = self.graphs == GraphOptions() and not (self.exact_nodes or self.invalid)
        return is_usual and self.feedback and not self.timing

    def jobs_on_the_gpu_of(self, spec: Spec) -> int | None:
        """The most that may use it, if there is a limit. Ask on the machine that has it."""
        if not (gpu := gpu_of(spec)):
            return None
        everyone = (gpu_of(each) for each in (*self.specs, *self.baselines.values()))
        return self.gpu_jobs or gpu.room(sum(bool(o and o.name == gpu.name) for o in everyone))


@dataclass(frozen=True)
class Target:
    """One SPEC of the command line, proved to work."""

    spec: Spec
    build: Build
    levels: tuple[Spec, ...]
    baseline: Spec | None = None
    signature: str = ""  # changes with the build, its environment and its baseline
    focus: tuple[str, ...] = ()  # the passes that tests should fire
    peers: tuple[Spec, ...] = ()  # those that may be asked for an opinion
    formats: dict[str, GraphOptions] = field(default_factory=dict, compare=False)  # to be generated
    left_out: tuple[str, ...] = ()  # why it gets none of the other formats that it takes
    unknown: dict[str, str] = field(default_factory=dict, compare=False)  # excluded names, and why
    warnings: tuple[str, ...] = ()  # from its worker's warm-up
    most_jobs: int | None = None  # on one machine
    stale: frozenset[int] = frozenset()  # the lines of the known-bugs file whose cases now pass
    has_probes: bool = False
    patterns: tuple[OwnPattern, ...] = field(default=(), compare=False)
    change: bytes = field(default=b"", compare=False, repr=False)  # a `SourceChange`, packed
    survey: Survey | None = field(default=None, compare=False, repr=False)  # for the store alone

    def listed(self, plan: Plan) -> list[Signature]:
        """The bugs of the known-bugs file that it still has."""
        return plan.known.without(self.stale).signatures

    @property
    def scarce(self) -> str | None:
        """What only a few jobs may use at once, if it needs any such thing."""
        gpu = gpu_of(self.spec)
        return self.spec.name if self.build.max_workers else gpu.name if gpu else None


@dataclass(frozen=True)
class Batch:
    plan: Plan
    target: Target
    indices: range  # of the graphs to generate
    most_tests: int
    longest_s: float
    support: bytes  # a snapshot, since the coordinator goes on learning
    discouraged: tuple[Features, ...]
    known: tuple[Finding, ...]
    advice: Advice
    is_slow: bool
    search_credit_s: float  # what input search may still spend
    doubts: Refusals  # of earlier campaigns, to be tried again
    fruitless: int  # graphs since the last that was judged
    has_leisure: bool  # for reductions that can give no new finding
    is_first: bool = False  # of its back end, in this run
    is_opening: bool = False  # so that it keeps to the cheapest level


class Hit(NamedTuple):
    """A failed test that awaits triage."""

    number: int
    result: Result
    build: str  # the signature of the one that it was seen on


@dataclass
class Report:
    """What came of a batch."""

    next_index: int
    verdicts: Counter[tuple[str, str]] = field(default_factory=Counter)  # by full SPEC and verdict
    counts: dict[Key, float] = field(default_factory=lambda: defaultdict(int))  # all others
    duplicates: list[tuple[str, Features]] = field(default_factory=list)  # id, and guilty node
    widened: list[tuple[str, Signature]] = field(default_factory=list)  # by those duplicates
    inherited: list[Triaged] = field(default_factory=list)
    leisure_s: float = 0.0  # that those took
    hits: list[tuple[Result, Origin]] = field(default_factory=list)
    answers: list[SupportAnswer] = field(default_factory=list)
    refusal: str = ""  # the latest
    obstacles: list[str] = field(default_factory=list)  # why a graph could not be generated
    out_of_memory: int = 0  # programs that were given up for that
    breakdown: str = ""  # why the back end can no longer be trusted
    bad_baseline: str = ""  # why nothing can be compared with it
    feedback: Feedback = field(default_factory=Feedback)
    search_credit_s: float = 0.0  # gained, or lost
    doubts_tried: int = 0

    def all_counts(self) -> Iterator[tuple[Key, float]]:
        yield from self.counts.items()
        yield from (((Count.VERDICT, *key), count) for key, count in self.verdicts.items())
        for origin, gain in self.feedback.yields.items():
            for column in ("graphs", "seconds", "features"):
                yield (Count.YIELD, origin.strategy, column), getattr(gain, column)
