"""One batch: make graphs, test each at some levels, and sort out what fails."""

import threading
import time
import traceback
from dataclasses import replace
from random import Random

from tensorsmith.backends.draws import second_try
from tensorsmith.backends.outcome import Status
from tensorsmith.backends.runner.gpu import DeviceDown
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.spec import Spec
from tensorsmith.campaign.coordinator.steering import guilty_node
from tensorsmith.campaign.job.snapshot import opened
from tensorsmith.campaign.plan import Batch, Report
from tensorsmith.campaign.store.schema import Count
from tensorsmith.execute.baseline import is_inherited
from tensorsmith.execute.probing import Prober
from tensorsmith.execute.trial import Result, Trial
from tensorsmith.feedback.focus import fires
from tensorsmith.feedback.messages import Origin, Strategy
from tensorsmith.feedback.supply import Candidate, Supply
from tensorsmith.finding import Finding
from tensorsmith.formats.onnx.input_search import search
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.onnx.derived.invalid import break_one_constraint
from tensorsmith.graphgen.onnx.files.models import flaw
from tensorsmith.graphgen.onnx.generate import generate
from tensorsmith.oracles.verdict import Kind
from tensorsmith.timing.hunt import first_look, races
from tensorsmith.triage.lab import Budget, Lab

LOWER_LEVEL_EVERY = 4
EQUIVALENT_EVERY = 11  # one graph in so many is also tested in an equivalent form


class BatchRun:
    def __init__(self, batch: Batch, workers: Workers) -> None:
        self.batch, self.workers = batch, workers
        self.plan, self.target = plan, target = batch.plan, batch.target
        self.peers = target.peers
        self.support = opened(batch.support, target.spec, workers)
        for features in batch.discouraged:
            self.support.discourage(features)
        self.prober = Prober(workers, target.levels[-1], self.support, target.baseline)
        self.supply = Supply(
            batch.advice, plan.seed, plan.graphs, plan.exact_nodes, self.support, target.build
        )
        self.report = Report(batch.indices.start, lessons=self.prober.lessons)
        self._search_credit_s = batch.search_credit_s

    def run(self, stopping: threading.Event) -> Report:
        started = time.monotonic()
        for index in self.batch.indices:
            self.report.next_index = index + 1
            try:
                (self._test_a_broken_graph if self.plan.invalid else self._test_a_graph)(index)
            except DeviceDown as error:
                self.report.breakdown = str(error)
                break
            except BadInput as error:
                self.report.obstacles.append(str(error))
            except Exception:  # a fault of ours costs one graph
                where = f"{self.target.spec}, seed {self.plan.seed}, graph {index}"
                self.report.faults.append(f"{where}\n{traceback.format_exc()}")
            is_late = time.monotonic() - started > self.batch.longest_s
            if self._is_full or is_late or stopping.is_set():
                break
        for node in self.prober.lost:
            self.report.counts[Count.LOST, str(self.target.spec), node] += 1
        self.report.harvest = self.supply.finish()
        self.report.search_credit_s = self._search_credit_s - self.batch.search_credit_s
        return self.report

    @property
    def _is_full(self) -> bool:
        return self.report.verdicts.total() >= self.batch.most_tests

    def _test_a_broken_graph(self, index: int) -> None:
        build = self.target.build
        case = generate(self.plan.seed, index, self.plan.graphs, self.support, build.max_opset)
        if (not build.can_screen or self.prober.admits(case)) and (
            broken := break_one_constraint(case, index)
        ):
            trial = Trial(broken.case, self.workers, flaw=broken.description)
            self._test_levels(trial, index, Origin(Strategy.RANDOM))

    def _test_a_graph(self, index: int) -> None:
        graph = self.supply.graph(index, self.batch.indices.stop)
        started = time.monotonic() - graph.seconds
        trial, results = Trial(graph.case, self.workers, self.peers), []
        if not self._may_probe(graph) or self.prober.admits(graph.case):
            results = self._test_levels(trial, index, graph.origin)
            self._learn(graph, results[0])
        is_sound = bool(results) and all(result.verdict.kind is Kind.OK for result in results)
        rewrites = results[0].outcome.rewrites if results else ()
        fired = self._count_focus(results)
        self.supply.note(graph, rewrites, is_sound, seconds := time.monotonic() - started, fired)
        self._search_credit_s += seconds * self.batch.advice.search_share
        if is_sound and self.plan.timing:
            self._race(trial, results[0], index, graph.origin)
        elif is_sound and index % EQUIVALENT_EVERY == 0 and not self._is_full:
            self._test_an_equivalent(trial, index, graph.origin)
        elif is_sound and self._search_credit_s > 0 and not self._is_full:
            self._search_inputs(trial, results[-1], index)

    def _count_focus(self, results: list[Result]) -> bool | None:
        """Whether any of a graph's tests fired what is in focus, if anything is."""
        if not (self.plan.focus and self.target.focus):
            return None
        fired = sum(fires(self.target.focus, result, self.workers) for result in results)
        self.report.counts[Count.FOCUS, self.plan.focus.name, "fired"] += fired
        return fired > 0

    def _race(self, trial: Trial, passed: Result, index: int, origin: Origin) -> None:
        """A race counts as a test of its own, and is run only if a quick look gives reason."""
        spec, bar = passed.spec, self.plan.timing
        assert bar is not None
        seconds = first_look(trial, passed, bar)
        self.report.counts[Count.TIMED, str(spec), ""] += seconds > 0
        for race, rewrite in races(
            trial, passed, seconds, bar, self.target.baseline, Random(index)
        ):
            if self._is_full:
                return
            result = trial.ask(spec, rewrite, race)
            if result.verdict.kind is Kind.SLOW and not self._recognised(result):
                result = trial.confirm(result)
            self._count(result, spec, origin)
            if result.is_hit:
                return

    def _may_probe(self, graph: Candidate) -> bool:
        """A user's own model may hold what cannot be cut apart, and deserves its verdict."""
        is_users = graph.origin.strategy == Strategy.SEED and not graph.story
        return self.target.build.can_screen and not is_users

    def _learn(self, graph: Candidate, result: Result) -> None:
        self.supply.harvest.test_s.append(result.outcome.cpu_s)
        if result.verdict.kind is Kind.UNSUPPORTED:
            self.report.refusal = result.verdict.title
        if graph.origin.strategy == Strategy.SEED and not graph.story:
            return
        if result.verdict.kind is Kind.UNSUPPORTED:
            self.prober.learn_from_refusal(graph.case)
        elif result.outcome.status is Status.RAN:
            self.prober.learn_from_success(graph.case)

    def _levels(self, index: int) -> list[Spec]:
        """The highest shows most bugs, and triage finds the lowest that has one.

        Some graphs go to one of the lower levels too; on a slow compiler, only there.
        """
        *lower, highest = self.target.levels
        every = 1 if index < 2 * len(lower) else LOWER_LEVEL_EVERY
        if not lower or index % every:
            return [highest]
        return [*[highest] * (not self.batch.is_slow), lower[index // every % len(lower)]]

    def _test_levels(self, trial: Trial, index: int, origin: Origin) -> list[Result]:
        results: list[Result] = []
        for spec in self._levels(index):
            drawn: Spec | None = self._drawn(spec, index)
            while drawn:
                self._count(result := self._test(trial, drawn), spec, origin)
                drawn = None if self._is_full else second_try(spec, drawn, result.outcome)
            results.append(result)
            if self._is_full or result.is_hit or result.outcome.status is Status.REFUSED:
                break
        return results

    def _test(self, trial: Trial, spec: Spec) -> Result:
        """A hang that is known is not waited out again."""
        if not any(finding.verdict == Kind.HANG for finding in self.batch.known):
            return trial.test(spec)
        with self.workers.hurried():
            result = trial.test(spec)
        if result.outcome.status is not Status.HANG or self._recognised(result):
            return result
        return trial.test(spec, fresh=True)

    def _recognised(self, result: Result) -> Finding | None:
        from tensorsmith.triage.dedup.duplicates import (
            recognise,  # onnx-ir is half of a campaign's imports
        )

        return recognise(result, self.batch.known, Lab(self.workers, self.peers, Budget()))

    def _test_an_equivalent(self, trial: Trial, index: int, origin: Origin) -> None:
        if chosen := trial.an_equivalent(index):
            variant, its_trial = chosen
            spec = self._levels(index)[0]
            result = trial.test_equivalent(variant, its_trial, self._drawn(spec, index))
            if result.outcome.status is not Status.REFUSED:  # the graph itself has been counted
                self._count(result, spec, origin)

    def _search_inputs(self, trial: Trial, passed: Result, index: int) -> None:
        """It reuses the compiled model, so it counts as a test only if it fails."""
        started, origin = time.monotonic(), Origin(Strategy.SEARCH)
        if failure := search(trial, passed, self._search_credit_s, Random(index)):
            self._count(failure, self._levels(index)[-1], origin)
        gain = self.supply.harvest.yields[origin]
        gain.graphs += 1
        gain.seconds += (seconds := time.monotonic() - started)
        self._search_credit_s -= seconds

    def _drawn(self, spec: Spec, index: int) -> Spec:
        return spec if self.plan.timing else self.workers.draw(spec, f"{self.plan.seed} {index}")

    def _count(self, result: Result, spec: Spec, origin: Origin) -> None:
        """Under `spec`, which lacks what was drawn for this test."""
        if result.is_hit and not result.flaw and (reason := flaw(result.case.model)):
            raise AssertionError(f"an invalid graph was generated: {reason}")
        counts, outcome = self.report.counts, result.outcome
        self.report.verdicts[str(spec), result.verdict.kind] += 1
        counts[Count.TIME, str(spec), "compile"] += outcome.compile_s
        counts[Count.TIME, str(spec), "run"] += outcome.run_s
        for name in outcome.rewrites:
            counts[Count.REWRITE, name, ""] += 1
        if self.plan.focus:
            counts[Count.FOCUS, self.plan.focus.name, "tests"] += 1
        if not result.is_hit:
            return
        trial = Trial(result.case, self.workers, self.peers, result.flaw)
        if is_inherited(result, self.target.baseline, trial):
            counts[Count.INHERITED, str(self.target.spec), ""] += result.verdict.kind.is_finding
        elif finding := self._recognised(result):
            self.report.repeats.append((finding.id, guilty_node(result.case, finding)))
        else:
            hit = replace(result, outcome=replace(result.outcome, outputs=()))
            self.report.hits.append((hit, origin))
