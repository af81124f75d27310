"""Who is at fault: a pass, or else an operator."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from tensorsmith.backends.build import Build
from tensorsmith.backends.compiler import compiler_of
from tensorsmith.backends.outcome import Status
from tensorsmith.backends.spec import Spec
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.symptom import symptom
from tensorsmith.execute.test import Result
from tensorsmith.execute.trial import Trial
from tensorsmith.oracles.verdict import Aspect, Kind
from tensorsmith.triage.confirmation import is_screened
from tensorsmith.triage.dedup.ids import operators, side_effects
from tensorsmith.triage.reduce.reducer import reducer_for
from tensorsmith.triage.tester import Tester

FEW_NODES = 16
DEAR_COMPILE_S = 1.0  # above this, passes are first switched off all at once


@dataclass(frozen=True)
class Culprit:
    name: str
    fixed_by: tuple[str, ...] = ()  # the passes whose removal fixes it
    owner: str = ""  # the dependency that is at fault, if the compiler only calls it


def blame(result: Result, tester: Tester) -> Culprit:
    """The culprit of a result that is at its lowest failing level, with no needless key."""
    compiler = compiler_of(result.spec)
    if fixed_by := fixing_passes(result, tester):
        owner = next(iter(shown_alone(result, fixed_by, tester.trial(result.program))), "")
        return Culprit("+".join(fixed_by), fixed_by, owner)
    if listed := compiler.options.added_passes(
        result.spec
    ):  # without it, the graph fails in another way
        return Culprit(listed[-1])
    if changer := _pass_that_changes_it(result, tester):
        return Culprit(changer)
    spec, stage = result.spec, result.outcome.stage
    clues = [*compiler.options.given(spec), spec.level or "", stage]
    part = next((compiler.components[clue] for clue in clues if clue in compiler.components), None)
    operator = (side_effects(result) or [suspect_operator(result)])[-1]
    return Culprit(f"{part}: {operator}" if part else operator)


def shown_alone(result: Result, fixed_by: Sequence[str], trial: Trial) -> dict[str, Result]:
    """The libraries that these passes call, if they have the same fault with no compiler."""
    is_broken = result.outcome.stage == "check"  # what it returned, before any value was compared
    if result.check != NUMERIC or not (is_broken or result.verdict.kind is Kind.WRONG):
        return {}

    def explains(alone: Result) -> bool:
        evidence = alone.verdict.evidence
        is_mistyped = evidence and evidence.aspect in (Aspect.SHAPE, Aspect.DTYPE)
        is_same = alone.verdict.title == result.verdict.title
        return bool(is_same or (is_broken and is_mistyped) or "misinferred" in alone.outcome.report)

    specs = compiler_of(result.spec).dependencies(result.spec, fixed_by)
    results = {name: NUMERIC.test(trial, spec) for name, spec in specs.items()}
    return {name: alone for name, alone in results.items() if explains(alone)}


def switches_of(spec: Spec, build: Build) -> list[str]:
    """The passes that run under this SPEC and can be switched off."""
    optimises = spec.level is None or spec.level not in (build.control_level, *build.side_levels)
    optimises = optimises or spec.level in build.extra_levels
    added = compiler_of(spec).options.added_passes(spec)
    return list(dict.fromkeys([*added, *(build.passes if optimises else ())]))


def fixing_passes(result: Result, tester: Tester, only_fired: bool = False) -> tuple[str, ...]:
    """The fewest passes, or rules inside one, whose absence makes the failure go away."""
    build, spec = tester.workers.describe(result.spec), result.spec

    def fixes(names: Iterable[str]) -> bool:
        if tester.budget.is_spent:
            return False
        without = tester.repeat(result, spec=spec.without_passes(names))
        fixed = (Kind.OK,) if result.check.is_timed else (Kind.OK, Kind.UNDECIDED)
        return without.verdict.kind in fixed and not without.is_hit

    rules = {rule for held in build.rules.values() for rule in held}
    switches = switches_of(spec, build)
    # An earlier pass may only have prepared the ground, so the later ones are asked first.
    fired = [name for name in reversed(result.outcome.rewrites) if name in switches]
    silent = [name for name in switches if name not in fired and name not in rules]
    is_dear = result.outcome.compile_s > DEAR_COMPILE_S or is_screened(result)
    if only_fired or (is_dear and len(silent) > 2 and not fixes(silent)):
        silent = []
    # A pass that stops the compile never gets to say that it fired.
    order = fired + silent if result.outcome.status is Status.RAN else silent + fired
    for name in order:
        if fixes([name]):
            held = reversed(build.rules.get(name, ()))
            return (next((rule for rule in held if fixes([rule])), name),)
    if len(fired) < 2 or not fixes(fired):
        return ()
    needed = set(fired)
    for name in fired:
        if fixes(needed - {name}):
            needed.remove(name)
    return tuple(sorted(needed))


def _pass_that_changes_it(result: Result, tester: Tester) -> str | None:
    """One without which the graph fails in another way, because a second bug lies beneath."""
    switches = switches_of(result.spec, tester.workers.describe(result.spec))
    for name in reversed(result.outcome.rewrites) if not result.check.is_timed else ():
        if name in switches and not tester.budget.is_spent:
            without = tester.repeat(result, spec=result.spec.without_passes([name]))
            if symptom(without) != symptom(result):
                return name
    return None


def suspect_operator(result: Result) -> str:
    """The last that the message names, or else the one nearest to the wrong output."""
    ops = operators(result.program)
    evidence = result.verdict.evidence
    if result.outcome.status is not Status.RAN:
        message = result.outcome.message
        words = {*re.findall(r"[A-Z]\w*", message), *re.findall(r"\.([a-z]+)", message)}
        if named := [op for op in ops if op in words or op.lower() in words]:
            return named[-1]
    for node in result.program.operations:
        if evidence and evidence.output in node.outputs and node.op in ops:
            return node.op
    return ops[-1] if ops else "an empty graph"


def cause_upstream(result: Result, fixed_by: Sequence[str], tester: Tester) -> Result | None:
    """The failure behind an error, if that is only the last node's complaint about its operands."""
    if result.outcome.status is not Status.ERROR or result.program.node_count > FEW_NODES:
        return None
    producers = reducer_for(result.program, bool, tester).without([result.program.node_count - 1])
    if producers is None or not producers.node_count:
        return None
    upstream = tester.repeat(result, producers)
    evidence = upstream.verdict.evidence
    if evidence and evidence.aspect in (Aspect.SHAPE, Aspect.DTYPE):
        return upstream
    if not upstream.verdict.kind.is_finding or (evidence and result.outcome.stage != "run"):
        return None  # no value is known while a model compiles
    # Without its last node, a pattern may fall to another pass, with a bug of its own.
    newly_fired = set(upstream.outcome.rewrites).difference(result.outcome.rewrites, fixed_by)
    switches = switches_of(result.spec, tester.workers.describe(result.spec))
    return upstream if newly_fired.isdisjoint(switches) else None
