"""One back end's share of a campaign: its graphs, what it supports, and the time it has had."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from random import Random

from tensorsmith.campaign.coordinator.shares import Share
from tensorsmith.campaign.coordinator.steering import Steering
from tensorsmith.campaign.job.snapshot import SupportSnapshots
from tensorsmith.campaign.plan import Batch, Plan, Report, Target
from tensorsmith.campaign.store.feedback import Topic
from tensorsmith.campaign.store.schema import Count
from tensorsmith.campaign.store.store import Store
from tensorsmith.coverage.change import unpacked
from tensorsmith.execute.format import format_named
from tensorsmith.execute.support_cache import SupportCache
from tensorsmith.execute.support_finder import learn
from tensorsmith.feedback.aim import Aim
from tensorsmith.feedback.guide import Guide, Seeds
from tensorsmith.feedback.index import ProbeIndex
from tensorsmith.feedback.levels import LevelShares
from tensorsmith.feedback.messages import NearProgram, Strategy
from tensorsmith.finding import Finding
from tensorsmith.graphgen.support import Features

BATCH_S, LONGEST_BATCH_S = 1.0, 8.0
RIPE_S = 300.0  # of work, after which news is rare, and batches are at their longest
LEISURE_S, LEISURE_SHARE = 8.0, 0.1  # at first, and then of all the time
AIMED_SHARE = 0.3  # of a gate's programs, if nobody has said that it is about its change
OPENING, OPENING_SHARE = 100, 0.6  # programs at the cheapest level, and most of a run for them
FRUITLESS_GRAPHS = 300  # in a row, after which a back end is given up
STUCK_GRAPHS = 4  # likewise, of those that could not even be generated


@dataclass
class Stream:
    target: Target
    guide: Guide
    next_index: int
    topic: Topic
    earlier_s: float  # its share of the runs before this one
    search_credit_s: float = 0.0
    spent_s: float = 0.0  # of a job's time in this run, triage included
    leisure_s: float = 0.0  # of that, on reductions that gave no new finding
    graph_s: float = BATCH_S  # the recent cost of one graph
    fruitless: int = 0  # graphs since the last that was tested
    is_fruitless: bool = True  # in all of this run
    has_begun: bool = False  # in this run
    stuck: int = 0
    steering: Steering = field(default_factory=Steering)
    share_of_time: Share = field(default_factory=Share)
    refusal: str = ""
    dead_end: str = ""
    is_down: bool = False  # so that not even its hits can be triaged
    index: ProbeIndex | None = None  # if its programs may go there
    is_in_a_hurry: bool = False  # to test a change
    opening_s: float = 0.0  # at most

    def __post_init__(self) -> None:
        builds = [self.target.build.fingerprint]
        builds += [self.target.signature] if self.target.baseline else []
        self._cache = SupportCache(self.target.spec, *builds)
        self.support, refusals = self._cache.load()
        self._doubts, self._refusals = list(refusals.items()), dict[Features, str]()
        self._firsts: list[tuple[NearProgram, list[int]]] = []
        self._snapshots = SupportSnapshots(self.support)

    @property
    def name(self) -> str:
        return str(self.target.spec)

    @property
    def batch_s(self) -> float:
        ripeness = (self.earlier_s + self.spent_s) / RIPE_S
        return min(BATCH_S + LONGEST_BATCH_S * ripeness, LONGEST_BATCH_S)

    @property
    def has_leisure(self) -> bool:
        """For old bugs: a case of each that is inherited, and the variants of each error."""
        return not self.is_in_a_hurry and self.leisure_s < LEISURE_S + LEISURE_SHARE * self.spent_s

    @property
    def is_opening(self) -> bool:
        """Whether it is still at its cheapest level, which needs no warm-up to speak of."""
        return self.guide.levels.opening > 0 and self.spent_s < self.opening_s

    def next_batch(
        self, plan: Plan, tests_left: float, seconds_left: float, findings: Iterable[Finding]
    ) -> Batch:
        graphs = max(1, round(self.batch_s / self.graph_s))
        advice = self.guide.advise(graphs)
        most_tests = graphs * (3 + 7 * bool(advice.siblings))  # two levels, and an equivalent graph
        indices = range(self.next_index, self.next_index + graphs)
        self.next_index, is_first, self.has_begun = indices.stop, not self.has_begun, True
        known = tuple(f for f in findings if f.compiler == self.target.spec.compiler)
        doubts, self._doubts = dict(self._doubts), []
        return Batch(
            plan,
            self.target,
            indices,
            int(min(most_tests, tests_left)),
            min(1.5 * self.batch_s, seconds_left),
            self._snapshots.latest(),
            self.steering.discouraged(),
            known,
            advice,
            self.guide.is_slow,
            self.search_credit_s,
            doubts,
            self.fruitless,
            self.has_leisure,
            is_first,
            self.is_opening,
        )

    def absorb(self, batch: Batch, report: Report, seconds: float) -> None:
        if self.next_index == batch.indices.stop:
            self.next_index = report.next_index  # so that with one job no graph is skipped
        graphs = max(report.next_index - batch.indices.start, 1)
        self.graph_s = max(seconds / graphs, self.graph_s / 4)
        self.leisure_s += report.leisure_s
        self.guide.absorb(batch.advice, report.feedback, seconds)
        self.guide.levels.opening *= self.is_opening
        self._firsts += report.feedback.firsts if self.index else ()
        self.search_credit_s = min(self.search_credit_s + report.search_credit_s, self.graph_s)
        for answer in report.answers:
            learn(self.support, answer)
        self._refusals.update(answer for answer in report.answers if answer.refused)
        self._doubts += list(batch.doubts.items())[report.doubts_tried :]
        for finding_id, features in report.duplicates:
            self.steering.note(finding_id, features)
        tested = bool(report.counts.get((Count.JUDGED, self.name, self.target.signature)))
        self.fruitless = 0 if tested else self.fruitless + graphs
        self.is_fruitless &= not tested
        self.refusal = report.refusal or self.refusal
        self.stuck = 0 if tested else self.stuck + len(report.obstacles)
        if self.stuck >= STUCK_GRAPHS:
            self.dead_end = self.dead_end or report.obstacles[-1]
        elif self.fruitless >= FRUITLESS_GRAPHS:
            self.dead_end = f"none of {self.fruitless} graphs could be tested and judged"

    def share(self) -> None:
        """With other campaigns, through the cache."""
        self._cache.save(self.support, self._refusals)
        self._refusals.clear()
        if self.index and self._firsts:
            self.index.add(self._firsts)
            self._firsts.clear()

    def stop(self, reason: str) -> None:
        self.dead_end, self.is_down = f"stopped, because {reason}", True

    def why_fruitless(self) -> str:
        refusal = f" The last refusal: {self.refusal[:200]}" if self.refusal else ""
        return f"{self.name}: {self.dead_end or 'no graph was tested and judged'}.{refusal}"

    def lose(self, batch: Batch, is_ours: bool) -> None:
        """The job took its report with it. If that is our fault, it counts toward giving up."""
        if is_ours:
            self.absorb(batch, Report(batch.indices.stop), BATCH_S)
        else:
            self.guide.untested += batch.advice.untested


def open_streams(plan: Plan, targets: Sequence[Target], seeds: Seeds, store: Store) -> list[Stream]:
    """Each goes on from where the campaign left it."""
    store.adopt_hits(targets)
    aim = f" --focus {plan.focus.name}" if plan.focus else " --timing" * bool(plan.timing)
    topics = [Topic(f"{t.spec}{aim}", f"{t.spec.compiler}{aim}") for t in targets]
    streams, earlier_s = [], store.status().seconds / len(targets)
    for target, topic in zip(targets, topics, strict=True):
        index = store.next_index(str(target.spec))
        store.feedback.note_passes(target.build)
        store.feedback.inherit(topic, topics)
        rng = Random(f"guide/{plan.seed}/{index}")
        its_seeds = seeds.in_formats(list(target.formats))
        guide = Guide(plan.strategies, plan.feedback, its_seeds, *store.feedback.recall(topic), rng)
        guide.is_focused = plan.focus is not None
        stream = Stream(
            target, guide, index, topic, earlier_s, is_in_a_hurry=plan.is_about_a_change
        )
        shared = ProbeIndex(target.spec.compiler) if plan.shares_an_index else None
        stream.index = None if seeds.whole or store.has_had_seeds() else shared  # they are private
        _take_aim(plan, stream, shared)
        _add_cheap_levels(plan, stream)
        streams.append(stream)
    return streams


def _add_cheap_levels(plan: Plan, stream: Stream) -> None:
    """Unless the user has asked for a level, a device or a kind of program."""
    target, is_free = stream.target, plan.shares_an_index and Strategy.RANDOM in plan.strategies
    if not is_free or plan.focus or target.spec.level or target.spec.gpu is not None:
        return
    offered = (format_named(name).generator.cheap_levels for name in target.formats)
    cheap = {name: its for each in offered for name, its in each.items()}
    cheap = {name: its for name, its in cheap.items() if name in target.build.levels}
    stream.guide.levels = LevelShares(cheap, counts_tests=bool(plan.tests))
    is_aimed = target.baseline or plan.corpus or plan.is_about_a_change
    if cheap and plan.seconds and not (is_aimed or plan.tests or stream.next_index):
        stream.guide.levels.opening, stream.opening_s = OPENING, OPENING_SHARE * plan.seconds


def _take_aim(plan: Plan, stream: Stream, index: ProbeIndex | None) -> None:
    change, guide = unpacked(stream.target.change), stream.guide
    if change.places and Strategy.CHANGE in plan.strategies:
        guide.aim = Aim(change, 1 if plan.is_about_a_change else AIMED_SHARE, guide.rng)
        guide.untested = guide.aim.ranked(guide.untested)
        if index:
            guide.aim.recall(index, stream.target.formats)
