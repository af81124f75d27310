"""Whether a smaller case still shows the same bug, and not merely some bug."""

from tensorsmith.backends.outcome import Status
from tensorsmith.backends.spec import Spec
from tensorsmith.execute.baseline import is_inherited
from tensorsmith.execute.opinions import WITNESS
from tensorsmith.execute.symptom import symptom
from tensorsmith.execute.trial import Result
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.mutation.law import lawful_operators
from tensorsmith.oracles.verdict import Aspect
from tensorsmith.triage.blame import find_cure
from tensorsmith.triage.lab import Lab


class SameBug:
    """The reducer's question. `best` is the test of the last case that it said yes to."""

    def __init__(self, result: Result, lab: Lab) -> None:
        self.best, self._lab = result, lab
        self._first, self._has_a_witness = result, False
        self._lawful: set[str] = set()
        # An error is known by its message. Anything else is known by what makes it go away.
        self._healthy = None if result.outcome.status is Status.ERROR else self._healthy_spec()
        # If it arises before any code is generated, no candidate need be built.
        self._is_early = result.outcome.stage != "run" and self._fails_screening(result.case)

    def __call__(self, case: Case) -> bool:
        result = self.shown_by(case)
        self.best = result or self.best
        return result is not None

    def shown_by(self, case: Case) -> Result | None:
        if self._is_early and not self._fails_screening(case):
            return None
        result = self._lab.repeat(self.best, case)
        if symptom(result) != symptom(self.best) or not self._has_the_same_aspect(result):
            return None
        if result.race and not _keeps_its_margin(result, self._first):
            return None
        if self._healthy and self._lab.repeat(self.best, case, self._healthy).is_hit:
            return None
        if is_inherited(result, self._lab.baseline, self._lab.trial(case)):
            return None
        if self._has_a_witness and self._witness(case) is Status.ERROR:
            return None
        if self._lawful and not self._lawful <= lawful_operators(case):
            return None
        return result

    def pin(self, result: Result, cure: tuple[str, ...]) -> None:
        """Hold to this level and culprit from now on, while attributes and tensors change.

        That can break a rule which neither the checker nor the reference enforces, so a graph that
        ONNX Runtime ran must not become one that it rejects. If it never ran, our rules must vouch.
        """
        self._has_a_witness = self._witness(result.case) is Status.RAN
        self._lawful = set() if self._has_a_witness else lawful_operators(result.case)
        self.best = result
        if self._healthy:
            self._healthy = result.spec.without_passes(cure) if cure else None

    def _fails_screening(self, case: Case) -> bool:
        spec, workers = self.best.spec, self._lab.workers
        is_error = self.best.outcome.status is Status.ERROR and not self.best.rewrite
        can_ask = is_error and workers.describe(spec).can_screen
        return can_ask and workers.screen(case, spec).status is Status.ERROR

    def _witness(self, case: Case) -> Status | None:
        is_itself = self.best.spec == WITNESS
        return (
            self.best.outcome.status if is_itself else self._lab.workers.run(case, WITNESS).status
        )

    def _healthy_spec(self) -> Spec | None:
        spec = self.best.spec
        if cure := find_cure(self.best, self._lab, only_fired=True):
            return spec.without_passes(cure)
        control = self._lab.workers.lowest(spec)
        if control != spec and not self._lab.repeat(self.best, spec=control).is_hit:
            return control
        return None

    def _has_the_same_aspect(self, result: Result) -> bool:
        before, now = self.best.verdict.evidence, result.verdict.evidence
        if before is None or now is None or before.aspect is now.aspect:
            return True
        # A wrong shape or dtype shows as wrong values downstream, until those nodes are cut off.
        is_upstream = result.case.node_count < self.best.case.node_count
        return is_upstream and Aspect.CONDUCT not in (before.aspect, now.aspect)


def _keeps_its_margin(result: Result, first: Result) -> bool:
    """Or else a slowdown would shrink until it barely shows, and its repro would be flaky."""
    now, before = result.verdict.evidence, first.verdict.evidence
    assert result.race and now and before
    bar = result.race.bar
    ratio, earlier_ratio = (e.low or 0 for e in (now, before))
    excess, earlier_excess = ((e.actual or 0) - (e.expected or 0) for e in (now, before))
    return ratio >= min(0.9 * earlier_ratio, 1.5 * bar.threshold) and excess >= min(
        0.7 * earlier_excess, 3 * bar.floor_s
    )
