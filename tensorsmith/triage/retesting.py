"""Trying a new finding in the conditions that users have, to learn how much harm it does."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

from tensorsmith.backends.compiler import compiler_of
from tensorsmith.backends.retest_specs import at_its_defaults, with_heap_checks
from tensorsmith.backends.spec import Spec
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.symptom import evidence_fields, symptom, symptom_in_words
from tensorsmith.execute.test import Result
from tensorsmith.finding import Finding, Mark
from tensorsmith.graphgen import faults
from tensorsmith.graphgen.program import Program
from tensorsmith.harm import COMMON_DTYPES, Condition, Harm, Retest, harm_of
from tensorsmith.oracles.verdict import Aspect, Kind
from tensorsmith.severity import discounts
from tensorsmith.triage.reduce.reducer import reducer_for
from tensorsmith.triage.tester import Budget, Tester
from tensorsmith.triage.trigger import Trigger

SECONDS = 5.0  # after which no test is started
MOST_SIZES, MOST_DTYPES = 24, 2
MILD = (Harm.ROUNDING, Harm.DTYPE)
MOST_FAILURES = 3  # in one condition


def with_its_harm(
    finding: Finding,
    result: Result,
    original: Program,
    trigger: Trigger,
    tester: Tester,
    in_a_hurry: bool = False,
) -> Finding:
    """With its corners and retests. One that is low whatever they say costs no test."""
    is_reduced = Mark.UNREDUCED not in finding.marks
    with faults.survived("trying the finding in other conditions"):
        if is_reduced:
            reducer = reducer_for(result.program, bool, tester, result.spec)
            finding = replace(finding, corners=(*reducer.corners(finding.family, trigger.edits),))
        is_quick = result.check == NUMERIC and result.verdict.kind is not Kind.HANG
        if is_quick and not (in_a_hurry or any(discounts(finding))):
            aside = tester.aside(Budget(SECONDS))
            retests = _Retester(result, finding.fixed_by, aside).retests(original, is_reduced)
            finding = replace(finding, retests=tuple(filter(None, retests)))
    return finding


def _harm(result: Result) -> Harm:
    kind, message = result.verdict.kind, result.outcome.message
    return harm_of(kind, evidence_fields(result), message, result.program.dtypes)


def _has_its_wrong_value(other: Result, result: Result) -> bool:
    """Whether the element that is grossly wrong in `result` is much the same in `other`."""
    if (evidence := result.verdict.evidence) == other.verdict.evidence:
        return True
    if not (evidence and evidence.aspect is Aspect.VALUE and _harm(result) is Harm.WRONG):
        return False
    if evidence.actual is None:  # a string
        return False
    at = result.program.output_names.index(evidence.output)
    value = other.outcome.outputs[evidence.input_set][at][evidence.element].item()
    return bool(abs(value - evidence.actual) <= abs(value - evidence.expected) / 2)


def _inputs(program: Program) -> str:
    arrays = program.input_sets[0] if program.input_sets else {}
    return ", ".join(f"{name}: {x.dtype.name}{list(x.shape)}" for name, x in arrays.items())


@dataclass
class _Retester:
    result: Result
    fixed_by: tuple[str, ...]
    tester: Tester

    def retests(self, original: Program, is_reduced: bool) -> Iterator[Retest | None]:
        yield self._worst(Condition.DEFAULTS, self._at_defaults())
        if not is_reduced or self.tester.standard:  # which may fit only the program as it is
            return
        reducer = reducer_for(self.result.program, bool, self.tester, self.result.spec)
        sized = self._at_sizes(reducer.larger())
        # A case that is no toy itself has shown the bug at ordinary sizes.
        yield sized if sized and (sized.harm is not Harm.NONE or reducer.is_tiny()) else None
        if not COMMON_DTYPES.issuperset(self.result.program.dtypes):
            yield self._worst(Condition.DTYPES, self._tests(self._in_common_dtypes(), MOST_DTYPES))
        # Reduction keeps an error or a crash as it is, but lets a wrong result become milder.
        if original is not self.result.program and _harm(self.result) in MILD:
            yield self._worst(Condition.ORIGINAL, self._tests([original], 1))

    def _at_defaults(self) -> Iterator[Result]:
        own = self.result.spec
        spec = at_its_defaults(own)
        if spec is None or own.level in compiler_of(own).simulated_levels:
            return
        if not self.tester.workers.is_usable(spec):
            return
        result = self.result if spec == own else self._test(self.result.program, spec)
        evidence, defaults = result.verdict.evidence, compiler_of(own).driver.DEFAULTS
        assert defaults
        # Other wrong values may be no more than the precision that it gives up by default.
        may_be_rounding = defaults.precision and evidence and evidence.aspect is Aspect.VALUE
        if may_be_rounding and not _has_its_wrong_value(result, self.result):
            result = self._test(result.program, spec.with_key("precision", defaults.precision))
        yield result

    def _at_sizes(self, programs: Iterable[Program]) -> Retest | None:
        """A compiler that has a shape wrong may also write past a buffer of that shape."""
        evidence, checked = self.result.verdict.evidence, with_heap_checks(self.result.spec)
        if not (checked and evidence and evidence.aspect is Aspect.SHAPE):
            return self._worst(Condition.SIZES, self._tests(programs, MOST_SIZES))
        results = []
        for result in self._tests(programs, MOST_SIZES, checked):
            results.append(result)
            # A test's buffers are freed, and so checked, by the next. That has no crash of its own.
            after = self.tester.repeat(self.result, spec=checked)
            if after.verdict.kind is Kind.CRASH:
                words = symptom_in_words(after)
                return Retest(Condition.SIZES, Harm.CORRUPTION, words, _inputs(result.program))
        return self._worst(Condition.SIZES, results)

    def _in_common_dtypes(self) -> Iterator[Program]:
        """Those with float32 come first."""
        program = self.result.program
        reducer = reducer_for(program, bool, self.tester, self.result.spec)
        for trait, makers in reducer.variations([node.op for node in program.operations]):
            if ".dtype" not in trait:
                return
            made = filter(None, (make() for make in makers))
            common = (each for each in made if COMMON_DTYPES.issuperset(each.dtypes))
            yield from sorted(common, key=lambda each: "float32" not in each.dtypes)

    def _tests(
        self, programs: Iterable[Program], most: int, spec: Spec | None = None
    ) -> Iterator[Result]:
        failures = 0
        for program in () if self.tester.budget.is_spent else islice(programs, most):
            yield (result := self._test(program, spec or self.result.spec))
            failures += result.is_hit
            if failures == MOST_FAILURES or self.tester.budget.is_spent:
                return

    def _test(self, program: Program, spec: Spec) -> Result:
        """A crash must recur in a fresh worker, since an earlier test may have spoilt this one."""
        result = self.tester.repeat(self.result, program, spec)
        if result.verdict.kind is Kind.CRASH and symptom(result) != symptom(self.result):
            return self.tester.repeat(self.result, program, spec, fresh=True)
        return result

    def _worst(self, condition: Condition, results: Iterable[Result]) -> Retest | None:
        """None if no test told anything."""
        telling = [each for each in results if self._is_telling(each)]
        worst = max(telling, key=lambda each: _harm(each).rank, default=None)
        if worst is None or (_harm(worst) is Harm.NONE and self.tester.budget.is_spent):
            return None  # one that there was no time for might have failed
        words = symptom_in_words(worst) if worst.is_hit else ""
        return Retest(condition, _harm(worst), words, _inputs(worst.program))

    def _is_telling(self, other: Result) -> bool:
        """Whether it passes, or has this bug. Another failure must go away with the same pass."""
        kind = other.verdict.kind
        if kind is Kind.OK:
            return other.verdict.share_judged == 1
        if not kind.is_finding or other.verdict.is_disputed or other.translation_suspect:
            return False
        if not self.fixed_by or _harm(other).rank <= _harm(self.result).rank:
            return True
        return not self._test(other.program, other.spec.without_passes(self.fixed_by)).is_hit
