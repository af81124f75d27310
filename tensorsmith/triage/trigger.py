"""A finding's trigger: the smallest edits that make it pass while its culprit still fires."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tensorsmith.backends.outcome import Status
from tensorsmith.execute.test import Result
from tensorsmith.oracles.verdict import Kind
from tensorsmith.triage.reduce.reducer import Variant, reducer_for
from tensorsmith.triage.tester import Tester

MOST_EDITS = 4


class Trigger(NamedTuple):
    """Each edit fixes the program by itself. It is an operator, and words with {} for that."""

    edits: tuple[tuple[str, str], ...] = ()
    conditions: tuple[tuple[str, str], ...] = ()  # for a title: what those operators have
    idle: tuple[tuple[str, str], ...] = ()  # the edits that would tell a reader nothing

    def __str__(self) -> str:
        told = (edit for edit in self.edits if edit not in self.idle)
        return " or ".join(words.replace("{}", op) for op, words in told)


NO_TRIGGER = Trigger()


def trigger_of(result: Result, fixed_by: Sequence[str], tester: Tester) -> Trigger:
    """Of a reduced program: all the edits that fix it, of the first kind that has any."""
    if result.check.is_comparative:
        return NO_TRIGGER
    for variants in _variants(result, fixed_by, tester):
        if fixing := [each for each in variants if _fixes(each, result, fixed_by, tester)]:
            edits = sorted({(each.op, each.words) for each in fixing})[:MOST_EDITS]
            # If any other number will do, the pass takes none for granted.
            counts = Counter(
                (each.op, each.condition) for each in fixing if "=" in str(each.condition)
            )
            idle = [v for v in fixing if v.condition is None or counts[v.op, v.condition] > 1]
            conditions = ((v.op, v.condition) for v in fixing if v.condition and v not in idle)
            return Trigger(
                tuple(edits), tuple(dict.fromkeys(conditions)), tuple((v.op, v.words) for v in idle)
            )
    return NO_TRIGGER


def has_trigger(
    result: Result, trigger: Trigger, fixed_by: Sequence[str], family: Sequence[str], tester: Tester
) -> bool:
    """Whether each of these edits fixes this program too. It may have another of the family."""
    kinds = _variants(result, fixed_by, tester)
    variants = [variant for kind in kinds for variant in kind] if trigger.edits else []
    return all(
        any(
            _fixes(variant, result, fixed_by, tester)
            for variant in variants
            if variant.words == words and (variant.op == op or {op, variant.op} <= set(family))
        )
        for op, words in trigger.edits
    )


def _variants(result: Result, fixed_by: Sequence[str], tester: Tester) -> Iterator[list[Variant]]:
    has_run = result.outcome.status is Status.RAN
    return reducer_for(result.program, bool, tester, result.spec).variants(bool(fixed_by), has_run)


def _fixes(variant: Variant, result: Result, fixed_by: Sequence[str], tester: Tester) -> bool:
    if tester.budget.is_spent or (program := variant.make()) is None:
        return False
    return is_a_fix(tester.repeat(result, program), result, fixed_by, tester)


def is_a_fix(edited: Result, result: Result, fixed_by: Sequence[str], tester: Tester) -> bool:
    """Whether an edited program passes, though these passes still fire on it."""
    if edited.verdict.kind is not Kind.OK or edited.verdict.share_judged < 1:
        return False
    build = tester.workers.describe(result.spec)
    holders = {holder for holder, rules in build.rules.items() if set(rules) & set(fixed_by)}
    reported = {*fixed_by, *holders} & {*build.reported_passes, *build.extra_passes}
    # A user's back end need not say which passes fired.
    is_told = result.spec.is_builtin or result.outcome.rewrites or edited.outcome.rewrites
    return not (reported and is_told) or not reported.isdisjoint(edited.outcome.rewrites)
