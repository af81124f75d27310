"""One batch: make programs, have each tested, and learn from what came of it."""

import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from random import Random

from tensorsmith.backends.compiler import compiler_of
from tensorsmith.backends.outcome import Status
from tensorsmith.backends.runner.cgroups import OutOfMemory
from tensorsmith.backends.runner.gpu import DeviceDown
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.campaign.job.levels import LevelTests
from tensorsmith.campaign.job.snapshot import forget, opened, sight_of
from tensorsmith.campaign.job.tally import Tally
from tensorsmith.campaign.plan import Batch, Report
from tensorsmith.campaign.store.schema import Count
from tensorsmith.coverage.change import unpacked
from tensorsmith.coverage.native_places import NAMED
from tensorsmith.execute.checks.invalid import Invalid
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.format import format_named, program_from_text
from tensorsmith.execute.support_finder import SupportFinder
from tensorsmith.execute.symptom import gist
from tensorsmith.execute.test import Result
from tensorsmith.execute.trial import Trial
from tensorsmith.feedback.focus import fires
from tensorsmith.feedback.generator import Generator, NewProgram
from tensorsmith.feedback.messages import USUAL, Origin, Strategy, Yield
from tensorsmith.feedback.supply import Supply
from tensorsmith.graphgen import faults
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.program import Program
from tensorsmith.oracles.verdict import Kind

SUSPECT_GRAPHS = 3  # in a row with no judged test, after which the back end itself is in doubt
PROMOTED_EVERY = 16  # of the programs at a cheap level, one in so many may go on
LARGE_ON_A_GPU = 0.2  # the share of batches: a small tensor fills one block of threads at most


class BatchRun:
    def __init__(self, batch: Batch, workers: Workers) -> None:
        self.batch, self.workers = batch, workers
        self.plan, self.target = plan, target = batch.plan, batch.target
        support = opened(batch.support, target.spec, workers)
        for features in batch.discouraged:
            support.discourage(features)
        self.finder = SupportFinder(workers, target.levels[-1], support, target.baseline)
        common = plan.exact_nodes, support, target.spec, workers, target.focus, target.baseline
        workers.set_probes(target.spec, target.has_probes)
        formats = target.formats
        if target.spec.gpu is not None and Random(batch.indices.start).random() < LARGE_ON_A_GPU:
            formats = {name: options.large(plan.exact_nodes) for name, options in formats.items()}
        self.generators: dict[str, Generator] = {
            format: format_named(format).generator(
                batch.advice, plan.seed, options, *common, target.patterns
            )
            for format, options in formats.items()
        }
        self.supply = Supply(
            self.generators, unpacked(target.change), sight_of(target.spec, workers)
        )
        self.report = Report(batch.indices.start, answers=self.finder.answers)
        self.tally = Tally(batch, workers, self.report)
        self._search_credit_s = batch.search_credit_s

    def run(self, stopping: threading.Event) -> Report:
        self._try_doubts()
        started = time.monotonic()
        test = self._test_an_invalid_program if self.plan.invalid else self._test_a_program
        for index in self.batch.indices:
            self.report.next_index = index + 1
            try:
                self.tally.fruitless += 1
                test(index)
            except DeviceDown as error:
                self.report.breakdown = str(error)
                break
            except OutOfMemory:
                self.report.out_of_memory += 1
            except BadInput as error:
                self.report.obstacles.append(str(error))
            except Exception as error:  # a fault of ours costs one program
                faults.note_error(f"testing seed {self.plan.seed}, graph {index}", error)
            is_late = time.monotonic() - started > self.batch.longest_s
            if self.tally.is_full or is_late or stopping.is_set():
                break
        if self.tally.fruitless >= SUSPECT_GRAPHS and not self.report.breakdown:
            self._look_into_refusals()
        for node in self.finder.lost:
            self.report.counts[Count.LOST, str(self.target.spec), node.in_words()] += 1
            with faults.survived("testing a node that the baseline runs"):
                trial = Trial(node, self.workers, self.target.peers)
                refused = NUMERIC.test(trial, self.workers.lowest(self.target.spec))
                if refused.verdict.kind is Kind.UNSUPPORTED:
                    self.tally.count_refusal(refused, Origin(Strategy.RANDOM), trial)
        self.report.feedback = self.supply.finish()
        self.report.search_credit_s = self._search_credit_s - self.batch.search_credit_s
        return self.report

    def _try_doubts(self) -> None:
        deadline = time.monotonic() + self.batch.longest_s
        for features, node in self.batch.doubts.items():
            self.report.doubts_tried += 1
            # Another version of ours may have stored it.
            with faults.survived("asking about a node again"), suppress(BadInput):
                self.finder.accepts(program_from_text(node), features)
            if time.monotonic() > deadline:
                return

    def _look_into_refusals(self) -> None:
        """Nothing is learned from a worker that refuses even a trivial program."""
        if not self._refusal_of_trivial_programs():
            return
        self.report.answers, self.finder.lost = [], []
        forget(self.target.spec, self.workers)
        self.workers.refresh(self.target.spec)
        if words := self._refusal_of_trivial_programs():
            self.report.breakdown = f"it now refuses even a trivial graph: {gist(words)[:200]}"

    def _refusal_of_trivial_programs(self) -> str:
        level = self.target.levels[-1]
        for program in compiler_of(level).trivial_programs().values():
            if (outcome := self.workers.run(program, level)).status is not Status.REFUSED:
                return ""
        return outcome.message or outcome.status

    def _admits(self, program: Program) -> bool:
        asks = self.target.build.can_dry_run or self.target.baseline
        return not asks or self.finder.admits(program)

    def _test_an_invalid_program(self, index: int) -> None:
        if broken := self.supply.generator(index).invalid(index, self._admits):
            program, flaw = broken
            LevelTests(program, index, Origin(Strategy.RANDOM), self.tally).run(Invalid(flaw))

    def _test_a_program(self, index: int) -> None:
        graph = self.supply.graph(index, self.batch.indices.stop)
        tests, passed, seconds = self._test(graph, index)
        self._search_credit_s += seconds * self.batch.advice.search_share
        if not passed:
            return
        is_followed = tests.follow_up(passed[0]) or self.plan.timing
        if not is_followed and self._search_credit_s > 0 and not self.tally.is_full:
            self._search_inputs(tests, passed[-1])
        for sibling in self.supply.siblings(graph, passed[0], index):
            if self.tally.is_full:
                break
            self._test(sibling, index)

    def _test(self, graph: NewProgram, index: int) -> tuple[LevelTests, list[Result], float]:
        """With its results if it passed them all, and the time that it took."""
        started = time.monotonic() - graph.seconds
        clues = self.supply.change.places[graph.aim[0]].clues if graph.aim else None
        tests = LevelTests(graph.program, index, graph.origin, self.tally, graph.draw, clues)
        results = []
        # A user's own model may hold what cannot be cut apart, and deserves its verdict.
        is_users = graph.origin.strategy == Strategy.SEED and not graph.story
        if is_users or self._admits(graph.program):
            results = tests.run(NUMERIC)
            self._learn(results[0], is_users)
        is_sound = bool(results) and all(result.verdict.kind is Kind.OK for result in results)
        rewrites = results[0].outcome.rewrites if results else ()
        fired = self._count_focus(results)
        self.supply.note(graph, rewrites, is_sound, seconds := time.monotonic() - started, fired)
        known = len(self.supply.feedback.probes)
        self._note_probes(graph, tests, results, seconds)
        self._note_the_level(tests, results)
        is_new = is_sound and len(self.supply.feedback.probes) > known
        if tests.is_cheap and is_new and not (index + 1) % PROMOTED_EVERY:
            self._promote(tests, graph)
        return tests, results if is_sound else [], seconds

    def _note_the_level(self, tests: LevelTests, results: list[Result]) -> None:
        level = tests.levels[0].level if tests.is_cheap else None
        spent = self.supply.feedback.levels.setdefault(level or USUAL, Yield())
        spent.graphs += 1
        spent.seconds += sum(result.outcome.cpu_s for result in results)

    def _promote(self, tests: LevelTests, graph: NewProgram) -> None:
        """What has reached new code at a cheap level goes on to the highest."""
        if not (self.tally.is_full or self.batch.is_opening):
            draw = tests.draw(self.target.levels[-1])
            LevelTests(graph.program, tests.index, graph.origin, self.tally, draw).run(NUMERIC)

    def _note_probes(
        self, graph: NewProgram, tests: LevelTests, results: list[Result], seconds: float
    ) -> None:
        """Code that only a refused or unjudged test ran has not been tested."""
        if not results:
            self.supply.note_probes(
                graph, set(), tests.draw(self.target.levels[-1]), False, seconds
            )
        for level, result in zip(tests.levels, results, strict=False):
            kind = result.verdict.kind
            probes = {*result.outcome.probes, *self._stand_ins(result)} if kind.is_judged else set()
            self.supply.note_probes(graph, probes, tests.draw(level), kind is Kind.OK, seconds)
            graph = replace(graph, aim=None)

    def _stand_ins(self, result: Result) -> Iterator[int]:
        for place in self.supply.change.without_probes:
            ops = (operation.op for operation in result.program.operations)
            if place.passes:
                is_run = fires(place.passes, result, self.workers)
            else:
                is_run = any(place.clues.weight(op) >= NAMED for op in ops)
            yield from place.nearness if is_run else ()

    def _count_focus(self, results: list[Result]) -> bool | None:
        """Whether any of a program's tests fired what is in focus, if anything is."""
        if not (self.plan.focus and self.target.focus):
            return None
        fired = sum(fires(self.target.focus, result, self.workers) for result in results)
        self.report.counts[Count.FOCUS, self.plan.focus.name, "fired"] += fired
        return fired > 0

    def _learn(self, result: Result, is_users: bool) -> None:
        self.supply.feedback.test_s.append(result.outcome.cpu_s)
        if result.verdict.kind is Kind.UNSUPPORTED:
            self.report.refusal = result.verdict.title
            if not (is_users or result.spec.level in self.target.build.extra_levels):
                self.finder.learn_from_refusal(result.program)
        elif result.outcome.status is Status.RAN and not is_users:
            self.finder.learn_from_success(result.program)

    def _search_inputs(self, tests: LevelTests, passed: Result) -> None:
        """The search reuses the compiled model, so it counts as a test only if it fails."""
        started, origin, rng = time.monotonic(), Origin(Strategy.SEARCH), Random(tests.index)
        generator = self.generators[passed.program.format]
        if failure := generator.search_inputs(tests.trial, passed, self._search_credit_s, rng):
            self.tally.count(failure, tests.levels[-1], origin, tests.trial)
        gain = self.supply.feedback.yields[origin]
        gain.graphs += 1
        gain.seconds += (seconds := time.monotonic() - started)
        self._search_credit_s -= seconds
