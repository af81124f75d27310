"""The steps from a campaign's hit to a finding."""

from collections.abc import Collection
from dataclasses import replace

from tensorsmith.backends.compiler import compiler_of
from tensorsmith.execute.symptom import symptom
from tensorsmith.execute.test import Result
from tensorsmith.finding import Finding, State, Triaged
from tensorsmith.graphgen.program import Program
from tensorsmith.oracles.verdict import Kind
from tensorsmith.triage.confirmation import confirmed, is_screened, on_the_screen
from tensorsmith.triage.dedup import sighting
from tensorsmith.triage.dedup.duplicates import duplicate_of, is_reported
from tensorsmith.triage.dedup.needs import with_needs
from tensorsmith.triage.diagnosis import Diagnosis, diagnose, diagnose_on_the_screen, unreduced
from tensorsmith.triage.publishing import publish
from tensorsmith.triage.reduce.settings import (
    lowest_failing,
    with_fast_option,
    with_fewer_keys,
)
from tensorsmith.triage.tester import Budget, Tester

NEEDS_S, VARIANT_NEEDS_S = 10.0, 3.0  # on top of the reducer's budget
MOST_REPEATS, REPEATS_S = 8, 0.3  # to tell a race from a wrong result that is steady


def triage(hit: Result, tester: Tester, known: Collection[Finding], reduce: bool = True) -> Triaged:
    """For a campaign, where most hits are duplicates and must cost little."""
    result, listed = tester.repeat(hit), None
    recurs = symptom(result) == symptom(hit)
    if recurs and (match := duplicate_of(result, known, tester)):
        if match.finding:
            return Triaged(match.finding.with_signatures([match.signature]))
        hit, result, listed, known = match.piece, match.piece, match.signature, ()
    recurs, diagnosis = recurs and _is_steady(result, tester), None
    if is_screened(hit):
        if recurs and reduce:
            diagnosis = diagnose_on_the_screen(result, tester, known, seeks_the_cause=not listed)
        if diagnosis is None:
            hit, result, recurs = (stock := confirmed(hit, tester)), stock, True
    elif recurs and reduce and (quick := on_the_screen(result, tester)):
        diagnosis = diagnose_on_the_screen(quick, tester, known, seeks_the_cause=not listed)
    if not recurs:
        diagnosis = unreduced(hit, tester, known, recurs=False)
    elif not reduce:
        simplest = with_fewer_keys(lowest_failing(result, tester), tester)
        diagnosis = unreduced(simplest, tester, known)
    diagnosis = diagnosis or diagnose(result, tester, known, seeks_the_cause=not listed)
    if listed:
        diagnosis = replace(diagnosis, signature=listed, seen=None)
    return _filed(diagnosis, hit.program, tester)


def _is_steady(result: Result, tester: Tester) -> bool:
    """A race that shows twice by luck would be reduced, and said to need whatever it last had."""
    if result.verdict.kind is not Kind.WRONG or result.check.is_comparative:
        return True
    repeats = min(MOST_REPEATS, int(REPEATS_S / (result.outcome.cpu_s + 1e-3)))
    return all(replace(tester).repeat(result).is_hit for _ in range(repeats))  # no outcome is kept


def triage_inherited(hit: Result, tester: Tester, known: Collection[Finding]) -> Triaged:
    """A failure that the baseline has too. It is reduced only if the budget allows."""
    # Among themselves they are grouped as open findings are.
    known = [replace(f, state=State.OPEN) for f in known if f.state == State.INHERITED]
    if (match := duplicate_of(hit, known, tester)) and match.finding:
        triaged = Triaged(match.finding.with_signatures([match.signature]))
    else:
        is_dear = tester.budget.is_spent or hit.verdict.kind in (Kind.HANG, Kind.SLOW)
        stock = replace(hit, spec=compiler_of(hit.spec).options.stock(hit.spec))
        diagnosis = unreduced(stock, tester, known) if is_dear else diagnose(stock, tester, known)
        triaged = _filed(diagnosis, hit.program, tester, in_a_hurry=True)
    return replace(triaged, finding=replace(triaged.finding, state=State.INHERITED))


def narrowed_to_this_build(finding: Finding, replay: Result, tester: Tester) -> Finding:
    """A finding that was more than a listed bug on an earlier build may be just that one now."""
    if not finding.signatures or finding.is_covered_by(tester.listed):
        return finding
    first, traits = finding.signatures[0], sighting.traits_of(replay.program, replay.spec)
    if not (first.pattern and any(s.is_like(first) and s.admits(traits) for s in tester.listed)):
        return finding
    now = with_needs(first, replay, replace(tester, budget=Budget(NEEDS_S)))
    others = (each for each in finding.signatures if not first.is_like(each))
    return replace(finding, signatures=(now, *others))


def _filed(
    diagnosis: Diagnosis, original: Program, tester: Tester, in_a_hurry: bool = False
) -> Triaged:
    signature, same, result = diagnosis.signature, diagnosis.same, diagnosis.result
    assert signature
    if diagnosis.seen and result.verdict.kind.is_finding:
        seconds = VARIANT_NEEDS_S if same or in_a_hurry else NEEDS_S
        aside = replace(
            tester, budget=Budget(0 if tester.budget.is_spent else seconds), baseline=None
        )
        quick = (on_the_screen(result, aside) if not is_screened(result) else None) or result
        signature = with_needs(signature, with_fast_option(quick, aside), aside)
        signature = signature.widened(diagnosis.seen)
    if not same:
        return publish(replace(diagnosis, signature=signature), original, tester, in_a_hurry)
    # With these, the next hit that has this symptom is recognised at once.
    own = diagnosis.identity.own if is_reported(same) else ()
    aliases = tuple(id_ for id_ in dict.fromkeys([*same.aliases, *own]) if id_ != same.id)
    return Triaged(replace(same, aliases=aliases).with_signatures([signature]))
