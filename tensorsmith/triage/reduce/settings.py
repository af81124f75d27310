"""Reducing a test's SPEC: its level, and the keys, passes and steps that the bug does not need."""

from tensorsmith.backends import draws
from tensorsmith.backends.outcome import Status
from tensorsmith.backends.spec import Spec
from tensorsmith.backends.tvm.passes import step_name
from tensorsmith.execute.symptom import symptom
from tensorsmith.execute.trial import Result
from tensorsmith.triage.lab import Lab

# What makes a compile cheaper, and seldom hides a bug.
THRIFT = {"tvm": ("llvm", "0")}


def lowest_failing(result: Result, lab: Lab) -> Result:
    levels = lab.workers.describe(result.spec).levels_below(result.spec.level)
    rival = result.race.rival if result.race else None
    if rival and rival.level in levels:  # below its rival, a level has every right to be slower
        levels = levels[levels.index(rival.level or "") + 1 :]
    for level in levels:
        if lower := same_with(result.spec.at(level), result, lab):
            return lower
    return result


def thrifty(result: Result, lab: Lab) -> Result:
    if result.spec.name not in THRIFT or result.race:
        return result
    return same_with(result.spec.with_key(*THRIFT[result.spec.name]), result, lab) or result


def cheapest(result: Result, lab: Lab) -> Result:
    """The same failure, under the simplest SPEC that is quick to compile."""
    key, _ = THRIFT.get(result.spec.name, ("", ""))
    return with_fewer_keys(lowest_failing(thrifty(result, lab), lab), lab, keep=key)


def with_fewer_keys(result: Result, lab: Lab, keep: str = "") -> Result:
    keys = [key for key in draws.drawable_keys(result.spec) if key != keep]
    bare = result.spec
    for key in keys:
        bare = bare.with_key(key, None)
    if plain := len(keys) > 1 and same_with(bare, result, lab):
        return plain
    for key in keys:
        if fewer := same_with(result.spec.with_key(key, None), result, lab):
            result = fewer
        elif key in draws.LISTS:
            result = _with_fewer_items(key, result, lab)
    return result


def listed_passes(spec: Spec) -> list[str]:
    """Those that the SPEC itself adds, by the names that `disable=` takes."""
    steps = [step_name(step.partition(".")[0]) for step in spec.listed("schedule")]
    return list(dict.fromkeys([*spec.listed("passes"), *steps])) if spec.is_builtin else []


def _with_fewer_items(key: str, result: Result, lab: Lab) -> Result:
    """Those that did nothing go first, and then runs of the others, ever shorter."""

    def attempt(items: list[str]) -> bool:
        nonlocal result
        spec = result.spec.with_list(key, items)
        is_new = 0 < len(items) < len(result.spec.listed(key)) and not lab.budget.is_spent
        stays_lawful = draws.is_lawful(spec) or not draws.is_lawful(result.spec)
        fewer = same_with(spec, result, lab) if is_new and stays_lawful else None
        result = fewer or result
        return fewer is not None

    fired = result.outcome.rewrites
    items = result.spec.listed(key)
    attempt([item for item in items if item in fired or step_name(item.split(".")[0]) in fired])
    length = len(result.spec.listed(key))
    while length > 1:
        start, length = 0, (length + 1) // 2
        while start < len(items := result.spec.listed(key)):
            if not attempt([*items[:start], *items[start + length :]]):
                start += length
    return result


def same_with(spec: Spec, result: Result, lab: Lab) -> Result | None:
    """The test under another SPEC, if it fails in the same way."""
    if spec == result.spec:
        return result
    if result.outcome.status is Status.HANG and lab.budget.is_spent:
        return None  # each try may take the whole time limit
    other = lab.repeat(result, spec=spec)
    is_same = symptom(other) == symptom(result) and _wrong_output(other) == _wrong_output(result)
    return other if is_same else None


def _wrong_output(result: Result) -> str:
    return result.verdict.evidence.output if result.verdict.evidence else ""
