"""Who is at fault: the lowest failing level, then a pass, or else an operator."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from backends.outcome import Status
from backends.spec import Spec
from oracles.verdict import Kind
from tensorsmith.triage.lab import Lab
from tensorsmith.triage.signature import operators, symptom
from tensorsmith.trial import Result

# What to call the part of a compiler that fails, by its stage or by the level that adds it.
PARTS = {
    "tvm": {"import": "importer", "compile": "lowering"},
    "torch": {"eager": "eager", "aot_eager": "dynamo or AOT", "inductor": "inductor"},
}
DEAR_COMPILE_S = 1.0  # above this, passes are first switched off all at once


@dataclass(frozen=True)
class Culprit:
    name: str
    cure: tuple[str, ...] = ()  # the passes without which the bug is gone


def lowest_failing(result: Result, lab: Lab) -> Result:
    levels = lab.workers.describe(result.spec).levels
    for level in levels[: levels.index(result.spec.level)] if result.spec.level else ():
        lower = lab.repeat(result, spec=result.spec.at(level))
        if symptom(lower) == symptom(result) and _wrong_output(lower) == _wrong_output(result):
            return lower
    return result


def with_fewer_passes(result: Result, lab: Lab) -> Result:
    """Drop from the SPEC's own list of passes those that the bug does not need."""
    for name in _listed_passes(result.spec):
        rest = [other for other in _listed_passes(result.spec) if other != name]
        if name not in result.spec.disabled and not lab.budget.is_spent:
            fewer = lab.repeat(result, spec=result.spec.with_key("passes", "+".join(rest) or None))
            result = fewer if symptom(fewer) == symptom(result) else result
    return result


def blame(result: Result, lab: Lab) -> Culprit:
    """`result` is at its lowest failing level."""
    if cure := find_cure(result, lab):
        return Culprit("+".join(cure), cure)
    parts = PARTS.get(result.spec.name, {})
    part = parts.get(result.spec.level or "") or parts.get(result.outcome.stage)
    operator = suspect_operator(result)
    return Culprit(f"{part}: {operator}" if part else operator)


def find_cure(result: Result, lab: Lab, only_fired: bool = False) -> tuple[str, ...]:
    """The fewest passes, or rules inside one, whose absence makes the failure go away."""
    build, spec = lab.workers.describe(result.spec), result.spec

    def cures(names: Iterable[str]) -> bool:
        if lab.budget.is_spent:
            return False
        without = lab.repeat(result, spec=spec.without_passes(names))
        return without.verdict.kind in (Kind.OK, Kind.UNDECIDED) and not without.is_hit

    rules = {rule for _, held in build.rules for rule in held}
    optimises = spec.level is None or spec.level != build.control_level
    switches = [*_listed_passes(spec), *(build.passes if optimises else ())]
    # An earlier pass may only have prepared the ground, so the later ones are asked first.
    fired = [name for name in reversed(result.outcome.rewrites) if name in switches]
    silent = [name for name in switches if name not in fired and name not in rules]
    is_dear = result.outcome.compile_s > DEAR_COMPILE_S
    if only_fired or (is_dear and len(silent) > 2 and not cures(silent)):
        silent = []
    # A pass that stops the compile never gets to say that it fired.
    order = fired + silent if result.outcome.status is Status.RAN else silent + fired
    for name in order:
        if cures([name]):
            return (next((rule for rule in reversed(build.rules_in(name)) if cures([rule])), name),)
    if len(fired) < 2 or not cures(fired):
        return ()
    needed = set(fired)
    for name in fired:
        if cures(needed - {name}):
            needed.remove(name)
    return tuple(sorted(needed))


def suspect_operator(result: Result) -> str:
    """The one that the message names, or else the one nearest to the wrong output."""
    ops = operators(result.case)
    evidence = result.verdict.evidence
    if result.outcome.status is not Status.RAN:
        words = re.findall(r"[A-Za-z]+", result.outcome.message)
        if named := next((word for word in words if word in ops), None):
            return named
    for node in result.case.model.graph.node:
        if evidence and evidence.output in node.output and node.op_type in ops:
            return node.op_type
    return ops[-1] if ops else "an empty graph"


def _wrong_output(result: Result) -> str:
    return result.verdict.evidence.output if result.verdict.evidence else ""


def _listed_passes(spec: Spec) -> list[str]:
    return list(filter(None, (spec.get("passes") or "").split("+")))
