"""The one way from a test to its verdict. Every command goes through `Trial.test`."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from tensorsmith.backends.compiler import PRECISIONS, compiler_of
from tensorsmith.backends.outcome import Outcome, Status
from tensorsmith.backends.runner.history import History
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.spec import Spec
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.format import format_of, implementation
from tensorsmith.execute.judge import Judge
from tensorsmith.execute.standard import Standard
from tensorsmith.execute.test import Check, Result
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.program import Program
from tensorsmith.oracles.verdict import Kind

WARM = "only when it is compiled again, from the caches that the first compile filled"


@dataclass(eq=False)
class Trial:
    """The tests of one program, which share its outcomes and its judge.

    `peers` are the other back ends in use: where there is no reference, they stand in for it.
    """

    program: Program
    workers: Workers
    peers: Sequence[Spec] = ()
    standard: Standard | None = None
    _outcomes: dict[Spec, Outcome] = field(default_factory=dict, init=False)
    _warm: dict[Outcome, Outcome] = field(default_factory=dict, init=False)  # by the cold one
    _histories: dict[Spec, History] = field(default_factory=dict, init=False)
    _equivalents: "dict[str, Trial | None]" = field(default_factory=dict, init=False)

    @cached_property
    def judge(self) -> Judge:
        return implementation(Judge, self.program.format)(self)

    def of(self, program: Program) -> "Trial":
        """Another program, on the same terms."""
        return replace(self, program=program)

    def equivalent(self, name: str) -> "Trial | None":
        """The program written in another way, if that way applies to it."""
        if name not in self._equivalents:
            program = format_of(self.program).equivalent(self.program, name)
            self._equivalents[name] = self.of(program) if program else None
        return self._equivalents[name]

    def outcome(self, spec: Spec, fresh: bool = False) -> Outcome:
        if fresh or spec not in self._outcomes:
            outcome = self.workers.run(self.program, spec, fresh)
            self._outcomes[spec] = outcome.sharing_with(self._outcomes.values())
            self._histories[spec] = self.workers.history(spec)
        return self._outcomes[spec]

    def history(self, spec: Spec) -> History:
        """Of the worker that gave its outcome, up to that moment."""
        return self._histories.get(spec, History())

    def test(
        self, spec: Spec, check: Check = NUMERIC, fresh: bool = False, warm: bool = True
    ) -> Result:
        """With `warm`, a test that passes is repeated with the caches that it has filled."""
        result = check.run(self, self._as_declared(spec), fresh)
        if warm and check == NUMERIC and result.outcome.is_cached and not result.is_hit:
            result = self._with_warm_caches(result)
        safe = (
            compiler_of(spec).options.with_run_time_checks(result.spec)
            if result.is_hit
            else result.spec
        )
        if safe == result.spec:
            return result
        # Unchecked kernels may have written anywhere, so their process is not used again.
        return check.run(self, safe, fresh or result.outcome.stage not in ("import", "compile"))

    def _with_warm_caches(self, cold: Result) -> Result:
        if cold.outcome not in self._warm:
            outcome = self.workers.run(self.program, cold.spec, warm=True)
            self._warm[cold.outcome] = replace(outcome.sharing_with([cold.outcome]), is_warm=True)
        verdict = self.judge.verdict(outcome := self._warm[cold.outcome], cold.spec)
        if not verdict.kind.is_finding:
            return cold
        verdict = replace(verdict, note="; ".join(filter(None, [WARM, verdict.note])))
        return self.judge.reviewed(replace(cold, outcome=outcome, verdict=verdict))

    def _as_declared(self, spec: Spec) -> Spec:
        """With the `precision=` that the build says it computes floats in."""
        narrower = self.workers.describe(spec).computes_as
        precision = narrower.get("float32") or narrower.get("float64")
        return spec.with_default("precision", precision) if precision in PRECISIONS else spec

    def replay(self, spec: Spec, check: Check) -> Result:
        """A stored test, with the second look that its check may need."""
        return check.confirmed(self, self.test(spec, check))

    def search(self, spec: Spec, check: Check = NUMERIC) -> Result:
        """The first of the compiler's fixed attempts that fails, or else the first it accepts."""
        if check.is_comparative:
            return self.replay(spec, check)
        results, build = [], self.workers.describe(spec)
        for attempt in dict.fromkeys(compiler_of(spec).options.attempts(spec, build, self.program)):
            results.append(self.test(attempt, check))
            if results[-1].verdict.kind.is_finding:
                return results[-1]
        return min(results, key=lambda result: result.verdict.kind is Kind.UNSUPPORTED)

    def require_its_reference(self) -> None:
        reference = self.standard and self.standard.reference
        if reference and (outcome := self.outcome(reference)).status is not Status.RAN:
            reason = " ".join(outcome.message.split())[:300] or outcome.status
            raise BadInput(f"--reference {reference} does not run the model: {reason}")
