"""Reducing a test's SPEC: its level, and the keys, passes and steps that the bug does not need."""

from tensorsmith.backends.compiler import compiler_of
from tensorsmith.backends.outcome import Status
from tensorsmith.backends.spec import Spec
from tensorsmith.execute.baseline import has_it
from tensorsmith.execute.symptom import symptom
from tensorsmith.execute.test import Result
from tensorsmith.triage.tester import Tester


def lowest_failing(result: Result, tester: Tester) -> Result:
    levels = tester.workers.describe(result.spec).levels_below(result.spec.level)
    for level in result.check.levels_to_try(levels):
        if lower := same_with(result.spec.at(level), result, tester):
            return lower
    return result


def with_fast_option(result: Result, tester: Tester) -> Result:
    if (option := compiler_of(result.spec).options.fast) is None or result.check.is_timed:
        return result
    return same_with(result.spec.with_key(*option), result, tester) or result


def cheapest(result: Result, tester: Tester) -> Result:
    """The same failure, under the simplest SPEC that is quick to compile."""
    key, _ = compiler_of(result.spec).options.fast or ("", "")
    return with_fewer_keys(lowest_failing(with_fast_option(result, tester), tester), tester, key)


def with_fewer_keys(result: Result, tester: Tester, keep: str = "") -> Result:
    compiler = compiler_of(result.spec)
    keys = [key for key in compiler.options.given(result.spec) if key != keep]
    if plain := len(keys) > 1 and same_with(result.spec.without_keys(keys), result, tester):
        return plain
    for key in keys:
        if fewer := same_with(result.spec.with_key(key, None), result, tester):
            result = fewer
        elif key in compiler.options.lists:
            result = _with_fewer_items(key, result, tester)
    return result


def _with_fewer_items(key: str, result: Result, tester: Tester) -> Result:
    """Those that did nothing go first, and then runs of the others, ever shorter."""

    def attempt(items: list[str]) -> bool:
        nonlocal result
        spec = result.spec.with_list(key, items)
        is_new = 0 < len(items) < len(result.spec.listed(key)) and not tester.budget.is_spent
        stays_valid = compiler.options.is_in_order(spec) or not compiler.options.is_in_order(
            result.spec
        )
        fewer = same_with(spec, result, tester) if is_new and stays_valid else None
        result = fewer or result
        return fewer is not None

    compiler, fired = compiler_of(result.spec), set(result.outcome.rewrites)
    items = result.spec.listed(key)
    attempt([item for item in items if fired.intersection(compiler.options.passes_in(key, [item]))])
    length = len(result.spec.listed(key))
    while length > 1:
        start, length = 0, (length + 1) // 2
        while start < len(items := result.spec.listed(key)):
            if not attempt([*items[:start], *items[start + length :]]):
                start += length
    return result


def same_with(spec: Spec, result: Result, tester: Tester) -> Result | None:
    """The test under another SPEC, if it fails in the same way."""
    if spec == result.spec:
        return result
    if result.outcome.status is Status.HANG and tester.budget.is_spent:
        return None  # each try may take the whole time limit
    other = tester.repeat(result, spec=spec)
    is_same = symptom(other) == symptom(result) and _wrong_output(other) == _wrong_output(result)
    if is_same and tester.baseline:  # a new bug must not slide into an old one
        trial = tester.trial(result.program)
        was_new, is_new = (
            has_it(each, tester.baseline, trial) is False for each in (result, other)
        )
        is_same = is_new or not was_new
    return other if is_same else None


def _wrong_output(result: Result) -> str:
    return result.verdict.evidence.output if result.verdict.evidence else ""
