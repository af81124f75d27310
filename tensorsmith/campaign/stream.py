"""One back end's share of a campaign: its graphs, what it supports, and the time it has had."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from backends.gpu import gpu_name
from graphgen.support import Support
from oracles.verdict import Kind
from tensorsmith.campaign.plan import Batch, Plan, Report, Target
from tensorsmith.campaign.steering import Steering
from tensorsmith.feedback.guide import Guide
from tensorsmith.finding import Finding
from tensorsmith.probing import teach

BATCH_S = 1.0
FRUITLESS_GRAPHS = 300  # in a row, after which a back end is given up
STUCK_GRAPHS = 4  # likewise, of those that could not even be generated


@dataclass
class Stream:
    target: Target
    support: Support
    guide: Guide
    next_index: int
    search_credit_s: float = 0.0
    spent_s: float = 0.0  # of a job's time in this run, triage included
    graph_s: float = BATCH_S  # the recent cost of one graph
    fruitless: int = 0  # graphs since the last that was tested
    is_fruitless: bool = True  # in all of this run
    stuck: int = 0
    steering: Steering = field(default_factory=Steering)
    refusal: str = ""
    dead_end: str = ""
    is_down: bool = False  # so that not even its hits can be triaged

    @property
    def name(self) -> str:
        return str(self.target.spec)

    @property
    def gpu(self) -> str | None:
        return gpu_name(self.target.spec)

    def next_batch(self, plan: Plan, tests_left: int | None, findings: Iterable[Finding]) -> Batch:
        graphs = max(1, round(BATCH_S / self.graph_s))
        most_tests = graphs * 3  # two levels, and an equivalent graph
        indices = range(self.next_index, self.next_index + graphs)
        self.next_index = indices.stop
        known = tuple(f for f in findings if f.compiler == self.target.spec.compiler)
        return Batch(
            plan,
            self.target,
            indices,
            min(most_tests, tests_left or most_tests),
            self.support.to_json(),
            self.steering.discouraged(),
            known,
            self.guide.advise(graphs),
            self.guide.is_slow,
            self.search_credit_s,
        )

    def absorb(self, batch: Batch, report: Report, seconds: float) -> None:
        if self.next_index == batch.indices.stop:
            self.next_index = report.next_index  # so that with one job no graph is skipped
        graphs = report.next_index - batch.indices.start
        self.graph_s = max(seconds / graphs, self.graph_s / 4)
        self.guide.absorb(batch.advice, report.harvest, seconds)
        self.search_credit_s = min(self.search_credit_s + report.search_credit_s, self.graph_s)
        for lesson in report.lessons:
            teach(self.support, lesson)
        for finding_id, features in report.repeats:
            self.steering.note(finding_id, features)
        tested = any(
            batch.plan.invalid or verdict != Kind.UNSUPPORTED for _, verdict in report.verdicts
        )
        self.fruitless = 0 if tested else self.fruitless + graphs
        self.is_fruitless &= not tested
        self.refusal = report.refusal or self.refusal
        self.stuck = 0 if tested else self.stuck + len(report.obstacles)
        if report.breakdown:
            self.stop(report.breakdown)
        elif self.stuck >= STUCK_GRAPHS:
            self.dead_end = self.dead_end or report.obstacles[-1]
        elif self.fruitless >= FRUITLESS_GRAPHS:
            self.dead_end = f"none of {self.fruitless} graphs could be tested"

    def stop(self, reason: str) -> None:
        self.dead_end, self.is_down = f"stopped, because {reason}", True

    def why_fruitless(self) -> str:
        refusal = f" The last refusal: {self.refusal[:200]}" if self.refusal else ""
        return f"{self.name}: {self.dead_end or 'no graph was tested'}.{refusal}"

    def lose(self, batch: Batch) -> None:
        """The job died, and took its report with it."""
        self.absorb(batch, Report(batch.indices.stop), BATCH_S)
