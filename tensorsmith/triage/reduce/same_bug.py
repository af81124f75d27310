"""Whether a smaller case still shows the same bug, and not merely some bug."""

import re
from collections.abc import Sequence
from dataclasses import replace

from tensorsmith.backends.compiler import compiler_of
from tensorsmith.backends.outcome import Status
from tensorsmith.backends.spec import Spec
from tensorsmith.execute.baseline import has_it, is_inherited
from tensorsmith.execute.format import format_of
from tensorsmith.execute.symptom import symptom
from tensorsmith.execute.test import Result
from tensorsmith.graphgen.program import Program
from tensorsmith.oracles.verdict import Aspect
from tensorsmith.signature import Signature
from tensorsmith.triage.blame import fixing_passes
from tensorsmith.triage.dedup.sighting import traits_of
from tensorsmith.triage.tester import Tester


class SameBug:
    """The reducer's question. `best` is the test of the last case that it said yes to."""

    def __init__(self, result: Result, tester: Tester) -> None:
        self.best, self._tester = result, tester
        self._format = format_of(result.program)
        self._first, self._has_a_witness = result, False
        self._valid_operators: set[str] = set()
        self._others: Sequence[Signature] = ()
        # What the baseline gets right must not become something that it cannot run.
        self._is_new = has_it(result, tester.baseline, tester.trial(result.program)) is False
        # An error is known by its message. Anything else is known by what makes it go away.
        self._healthy = None if result.outcome.status is Status.ERROR else self._healthy_spec()
        # If it arises before any code is generated, no candidate need be built.
        self._is_early = result.outcome.stage != "run" and self._fails_a_dry_run(result.program)

    def __call__(self, program: Program) -> bool:
        result = None if self._is_another_bug(program) else self.shown_by(program)
        self.best = result or self.best
        return result is not None

    def shown_by(self, program: Program) -> Result | None:
        if self._is_early and not self._fails_a_dry_run(program):
            return None
        result = self._tester.repeat(self.best, program)
        if _bare_symptom(result) != _bare_symptom(self.best) or not self._has_the_same_aspect(
            result
        ):
            return None
        if not result.check.still_fails(result, self._first):
            return None
        if self._healthy and self._tester.repeat(self.best, program, self._healthy).is_hit:
            return None
        baseline, trial = self._tester.baseline, self._tester.trial(program)
        if is_inherited(result, baseline, trial):
            return None
        if self._is_new and has_it(result, baseline, trial) is not False:
            return None
        if self._has_a_witness and self._witness(program) is Status.ERROR:
            return None
        if self._valid_operators and self._valid_operators - self._format.valid_operators(program):
            return None
        return result

    def pin(self, result: Result, fixed_by: tuple[str, ...]) -> None:
        """Hold to this level and culprit from now on, while attributes and tensors change.

        That can break a rule which neither the checker nor the reference enforces, so a graph that
        the witness ran must not become one that it rejects. If it never ran, our rules must vouch.
        """
        self._has_a_witness = self._witness(result.program) is Status.RAN
        if not self._has_a_witness:
            self._valid_operators = self._format.valid_operators(result.program)
        self.best = result
        if self._healthy:
            self._healthy = result.spec.without_passes(fixed_by) if fixed_by else None

    def keep_clear_of(self, others: Sequence[Signature]) -> None:
        """Known bugs that are like this one, and that it could slide into as tensors change."""
        self._others = others

    def _is_another_bug(self, program: Program) -> bool:
        traits = traits_of(program, self.best.spec) if self._others else {}
        return any(other.admits(traits) for other in self._others)

    def _fails_a_dry_run(self, program: Program) -> bool:
        spec, workers = self.best.spec, self._tester.workers
        is_error = self.best.outcome.status is Status.ERROR and not self.best.check.is_comparative
        if not (is_error and workers.describe(spec).can_dry_run):
            return False
        if (outcome := workers.dry_run(program, spec)).status is Status.COMPILED:
            self._tester.spectrum.note_pass(spec, outcome.probes)
        return outcome.status is Status.ERROR

    def _witness(self, program: Program) -> Status | None:
        if (witness := self._format.witness) == self.best.spec:
            return self.best.outcome.status
        return self._tester.workers.run(program, witness).status if witness else None

    def _healthy_spec(self) -> Spec | None:
        spec = self.best.spec
        if fixed_by := fixing_passes(self.best, self._tester, only_fired=True):
            return spec.without_passes(fixed_by)
        control = self._tester.workers.lowest(spec)
        if control != spec and not self._tester.repeat(self.best, spec=control).is_hit:
            return control
        return None

    def _has_the_same_aspect(self, result: Result) -> bool:
        before, now = self.best.verdict.evidence, result.verdict.evidence
        if before is None or now is None or before.aspect is now.aspect:
            return True
        # A wrong shape or dtype shows as wrong values downstream, until those nodes are cut off.
        is_upstream = result.program.node_count < self.best.program.node_count
        return is_upstream and Aspect.ALIASING not in (before.aspect, now.aspect)


def _bare_symptom(result: Result) -> tuple[str, ...]:
    """The same whether the failing node stands in a loop or a branch, or has been lifted out."""
    if not (words := compiler_of(result.spec).nesting_words):
        return symptom(result)
    outcome = replace(result.outcome, message=re.sub(words, "", result.outcome.message))
    return symptom(replace(result, outcome=outcome))
