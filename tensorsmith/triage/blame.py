"""Who is at fault: a pass, or else an operator."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from tensorsmith.backends.build import Build
from tensorsmith.backends.draws import drawable_keys
from tensorsmith.backends.outcome import Status
from tensorsmith.backends.spec import Spec
from tensorsmith.execute.symptom import symptom
from tensorsmith.execute.trial import Result
from tensorsmith.oracles.verdict import Kind
from tensorsmith.triage.dedup.signature import meddlers, operators
from tensorsmith.triage.lab import Lab
from tensorsmith.triage.reduce.settings import listed_passes

# What to call the part of a compiler that fails, by its stage or by the level that adds it.
PARTS = {
    "tvm": {
        "import": "importer",
        "compile": "lowering",
        "gpu-schedule": "GPU schedule",
        "cuda-codegen": "CUDA build",
    },
    "torch": {
        "eager": "eager",
        "aot_eager": "dynamo or AOT",
        "inductor": "inductor",
        "max-autotune": "autotuning",
    },
}
PARTS_BY_KEY = {"reload": "saved model", "grad": "gradient", "option.cpp_wrapper": "C++ wrapper"}
DEAR_COMPILE_S = 1.0  # above this, passes are first switched off all at once


@dataclass(frozen=True)
class Culprit:
    name: str
    cure: tuple[str, ...] = ()  # the passes without which the bug is gone


def blame(result: Result, lab: Lab) -> Culprit:
    """`result` is at its lowest failing level, with no key that it does not need."""
    if cure := find_cure(result, lab):
        return Culprit("+".join(cure), cure)
    if listed := listed_passes(result.spec):  # without it, the graph fails in another way
        return Culprit(listed[-1])
    if changer := _pass_that_changes_it(result, lab):
        return Culprit(changer)
    parts = PARTS.get(result.spec.name, {})
    needed = drawable_keys(result.spec)
    part = next((name for key, name in PARTS_BY_KEY.items() if key in needed), None)
    part = part or parts.get(result.spec.level or "") or parts.get(result.outcome.stage)
    operator = (meddlers(result) or [suspect_operator(result)])[-1]
    return Culprit(f"{part}: {operator}" if part else operator)


def switches_of(spec: Spec, build: Build) -> list[str]:
    """The passes that run under this SPEC and can be switched off."""
    optimises = spec.level is None or spec.level not in (build.control_level, *build.side_levels)
    return list(dict.fromkeys([*listed_passes(spec), *(build.passes if optimises else ())]))


def find_cure(result: Result, lab: Lab, only_fired: bool = False) -> tuple[str, ...]:
    """The fewest passes, or rules inside one, whose absence makes the failure go away."""
    build, spec = lab.workers.describe(result.spec), result.spec

    def cures(names: Iterable[str]) -> bool:
        if lab.budget.is_spent:
            return False
        without = lab.repeat(result, spec=spec.without_passes(names))
        cured = (Kind.OK,) if result.race else (Kind.OK, Kind.UNDECIDED)
        return without.verdict.kind in cured and not without.is_hit

    rules = {rule for _, held in build.rules for rule in held}
    switches = switches_of(spec, build)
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


def _pass_that_changes_it(result: Result, lab: Lab) -> str | None:
    """One without which the graph fails in another way, because a second bug lies beneath."""
    switches = switches_of(result.spec, lab.workers.describe(result.spec))
    for name in reversed(result.outcome.rewrites) if not result.race else ():
        if name in switches and not lab.budget.is_spent:
            without = lab.repeat(result, spec=result.spec.without_passes([name]))
            if symptom(without) != symptom(result):
                return name
    return None


def suspect_operator(result: Result) -> str:
    """The last that the message names, or else the one nearest to the wrong output."""
    ops = operators(result.case)
    evidence = result.verdict.evidence
    if result.outcome.status is not Status.RAN:
        message = result.outcome.message
        words = {*re.findall(r"[A-Z]\w*", message), *re.findall(r"\.([a-z]+)", message)}
        if named := [op for op in ops if op in words or op.lower() in words]:
            return named[-1]
    for node in result.case.model.graph.node:
        if evidence and evidence.output in node.output and node.op_type in ops:
            return node.op_type
    return ops[-1] if ops else "an empty graph"
