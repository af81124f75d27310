"""One batch: generate graphs, test each at every level, and sort out what fails."""

import random
import time
import traceback
from dataclasses import replace

from backends.gpu import DeviceDown
from backends.outcome import Status
from backends.pool import Workers
from backends.spec import Spec
from graphgen.errors import BadInput
from graphgen.files.models import flaw
from graphgen.generate import generate
from graphgen.invalid import break_one_constraint
from graphgen.support import Support
from oracles.verdict import Kind
from tensorsmith.campaign.plan import Batch, Report
from tensorsmith.campaign.steering import guilty_node
from tensorsmith.probing import Prober
from tensorsmith.triage.lab import Budget, Lab
from tensorsmith.triage.repeats import recognise
from tensorsmith.triage.signature import symptom
from tensorsmith.trial import Result, Trial

LONGEST_S = 2.0
EQUIVALENT_EVERY = 10  # one graph in so many is also tested in an equivalent form


class BatchRun:
    def __init__(self, batch: Batch, workers: Workers) -> None:
        self.batch, self.workers = batch, workers
        self.plan, self.target = batch.plan, batch.target
        self.peers = self.plan.peers_of(self.target.spec)
        self.support = Support.from_json(batch.support)
        for features in batch.discouraged:
            self.support.discourage(features)
        self.prober = Prober(workers, self.target.levels[0], self.support)
        self.report = Report(batch.indices.start, lessons=self.prober.lessons)

    def run(self) -> Report:
        started = time.monotonic()
        for index in self.batch.indices:
            self.report.next_index = index + 1
            try:
                self._test_graph(index)
            except DeviceDown as error:
                self.report.breakdown = str(error)
                break
            except BadInput as error:
                self.report.obstacles.append(str(error))
            except Exception:  # a fault of ours costs one graph
                where = f"{self.target.spec}, seed {self.plan.seed}, graph {index}"
                self.report.faults.append(f"{where}\n{traceback.format_exc()}")
            if self._is_full or time.monotonic() - started > LONGEST_S:
                break
        return self.report

    @property
    def _is_full(self) -> bool:
        return self.report.verdicts.total() >= self.batch.most_tests

    def _test_graph(self, index: int) -> None:
        build = self.target.build
        case = generate(self.plan.seed, index, self.plan.graphs, self.support, build.max_opset)
        if build.can_screen and not self.prober.admits(case):
            return
        if self.plan.invalid:
            if broken := break_one_constraint(case, index):
                self._test_levels(Trial(broken.case, self.workers, flaw=broken.description), index)
            return
        trial = Trial(case, self.workers, self.peers)
        results = self._test_levels(trial, index)
        if results[0].verdict.kind is Kind.UNSUPPORTED:
            self.report.refusal = results[0].verdict.title
            self.prober.learn_from_refusal(case)
        elif results[0].outcome.status is Status.RAN:
            self.prober.learn_from_success(case)
        is_sound = all(result.verdict.kind is Kind.OK for result in results)
        if is_sound and index % EQUIVALENT_EVERY == 0 and not self._is_full:
            self._test_an_equivalent(trial, index)

    def _test_levels(self, trial: Trial, index: int) -> list[Result]:
        results: list[Result] = []
        for spec in self.target.levels:
            result = trial.test(self._drawn(spec, index))
            is_new = all(symptom(result) != symptom(lower) for lower in results)
            results.append(result)
            self._count(result, spec, is_new)
            # A refusal would only come again, and a hang or a crash would come at a price.
            if self._is_full or result.outcome.status in (
                Status.REFUSED,
                Status.HANG,
                Status.CRASH,
            ):
                break
        return results

    def _test_an_equivalent(self, trial: Trial, index: int) -> None:
        if choices := list(trial.equivalents()):
            variant, its_trial = random.Random(index).choice(choices)
            if not self.target.build.can_screen or self.prober.admits(variant.case):
                spec = self.target.levels[-1]
                result = trial.test_equivalent(variant, its_trial, self._drawn(spec, index))
                self._count(result, spec)

    def _drawn(self, spec: Spec, index: int) -> Spec:
        return self.workers.draw(spec, f"{self.plan.seed} {index}")

    def _count(self, result: Result, spec: Spec, is_new: bool = True) -> None:
        """Under `spec`, which lacks what was drawn for this test."""
        if result.is_hit and not result.flaw and (reason := flaw(result.case.model)):
            raise AssertionError(f"an invalid graph was generated: {reason}")
        self.report.verdicts[str(spec), result.verdict.kind] += 1
        self.report.rewrites.update(result.outcome.rewrites)
        if not (result.is_hit and is_new):
            return
        lab = Lab(self.workers, self.peers, Budget())
        if finding := recognise(result, self.batch.known, lab):
            self.report.repeats.append((finding.id, guilty_node(result.case, finding)))
        else:
            self.report.hits.append(replace(result, outcome=replace(result.outcome, outputs=())))
