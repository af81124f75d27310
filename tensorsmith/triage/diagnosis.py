"""Reducing a failed test, blaming it, and telling it from the bugs that are known."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from tensorsmith.backends.outcome import Status
from tensorsmith.backends.spec import Spec
from tensorsmith.execute.format import format_of
from tensorsmith.execute.symptom import symptom
from tensorsmith.execute.test import Result
from tensorsmith.finding import Finding, Mark
from tensorsmith.signature import Signature, Traits
from tensorsmith.triage.blame import Culprit, blame, cause_upstream, suspect_operator
from tensorsmith.triage.confirmation import on_stock
from tensorsmith.triage.dedup import sighting
from tensorsmith.triage.dedup.duplicates import (
    has_its_trigger,
    is_reported,
    may_absorb,
    seeks_variants,
)
from tensorsmith.triage.dedup.families import family_of
from tensorsmith.triage.dedup.identity import Identity, identity_of, unreduced_identity
from tensorsmith.triage.dedup.ids import ids_in_family, operators
from tensorsmith.triage.dedup.needs import needed_options
from tensorsmith.triage.reduce.reducer import reducer_for
from tensorsmith.triage.reduce.same_bug import SameBug
from tensorsmith.triage.reduce.settings import (
    cheapest,
    lowest_failing,
    same_with,
    with_fast_option,
    with_fewer_keys,
)
from tensorsmith.triage.tester import Budget, Tester
from tensorsmith.triage.trigger import NO_TRIGGER, Trigger, trigger_of

BLAME_SECONDS = 60.0  # on top of the reducer's budget, which may be spent by then
Bug = tuple[Finding | None, Signature]  # with no finding, only the known-bugs file has it


@dataclass(frozen=True)
class Diagnosis:
    identity: Identity
    result: Result  # of the smallest case, at its lowest failing level
    culprit: Culprit
    marks: tuple[Mark, ...] = ()
    family: tuple[str, ...] = ()
    trigger: Trigger = NO_TRIGGER
    is_confirmed: bool = False  # its result comes from a fresh worker
    signature: Signature | None = None
    # The traits with which it was hit, if what the signature needs is still to be established.
    seen: Traits | None = None
    same: Finding | None = None  # the finding that it is a repeat or a variant of


def diagnose_on_the_screen(
    result: Result, tester: Tester, known: Collection[Finding] = (), seeks_the_cause: bool = False
) -> Diagnosis | None:
    """None unless the stock compiler fails on the reduced program in the same way."""
    diagnosis = diagnose(result, tester, known, seeks_the_cause)
    if diagnosis.same:
        return diagnosis
    stock = on_stock(diagnosis.result, tester)
    is_same = symptom(stock) == symptom(diagnosis.result)
    return replace(diagnosis, result=stock, is_confirmed=True) if is_same else None


def diagnose(
    hit: Result, tester: Tester, known: Collection[Finding] = (), seeks_the_cause: bool = False
) -> Diagnosis:
    """Reduce and blame. With `seeks_the_cause`, an error gives way to a failure upstream of it."""
    result = cheapest(hit, tester)
    if not result.check.is_reducible:
        return unreduced(with_fewer_keys(result, tester), tester, known)
    same_bug = SameBug(result, tester)
    reducer = reducer_for(result.program, same_bug, tester, result.spec)
    evidence = result.verdict.evidence
    reducer.shrink_nodes(evidence.output if evidence else "")
    aside = replace(tester, budget=Budget(BLAME_SECONDS))
    try:
        smallest = with_fewer_keys(lowest_failing(same_bug.best, aside), aside)
        culprit = blame(smallest, aside)
        if not reducer.is_minimal:
            return replace(unreduced(smallest, tester, known), culprit=culprit)
        signature = sighting.reduced(smallest, culprit.fixed_by, needed_options(smallest, aside))
    except KeyboardInterrupt:
        return unreduced(same_bug.best, tester, known)
    finally:
        tester.budget.spent += aside.budget.spent
    fixed_by = culprit.fixed_by
    alike = [
        (finding, each)
        for finding, each in _bugs(known, tester)
        if each.pattern and each.is_like(replace(signature, edits=each.edits))
        if has_its_trigger(each, smallest, aside)
    ]
    silent = [each for finding, each in alike if not is_reported(finding)]
    smallest = _at_a_new_level(smallest, hit.spec, [each for _, each in alike], aside)
    seen = sighting.traits_of(smallest.program, smallest.spec)
    plain = identity_of(smallest, culprit.name, fixed_by, (), NO_TRIGGER)
    diagnosis = Diagnosis(plain, smallest, culprit, signature=signature, seen=seen)
    diagnosis = _matched(diagnosis, alike, tester)
    if diagnosis.seen is None and not diagnosis.same:  # a listed bug must stay one of its own
        known = ()
    ids = ids_in_family(smallest, culprit.name, fixed_by, operators(smallest.program), ())
    if same := diagnosis.same or _named(Identity(ids), known):
        return replace(diagnosis, same=same)
    if smallest.outcome.status is Status.HANG:  # each try would take seconds
        return replace(diagnosis, same=_named(plain, known))
    if seeks_the_cause and diagnosis.seen and (cause := cause_upstream(smallest, fixed_by, tester)):
        return diagnose(cause, tester, known, seeks_the_cause)
    same_bug.pin(with_fast_option(smallest, tester), fixed_by)
    same_bug.keep_clear_of([each for each in silent if not each.admits(seen)])
    reducer.polish()
    family = family_of(same_bug.best, same_bug, bool(fixed_by), tester)
    aside = replace(tester, budget=Budget(BLAME_SECONDS))
    trigger = trigger_of(same_bug.best, fixed_by, aside)
    tester.budget.spent += aside.budget.spent
    reducer.tidy()  # last, since an operator's family and its attributes differ by opset
    in_its_id = trigger if format_of(hit.program).ids_use_triggers else NO_TRIGGER
    identity = identity_of(smallest, culprit.name, fixed_by, family, in_its_id)
    if smallest.program.node_count == 1 and not (fixed_by or smallest.check.is_comparative):
        polished = same_bug.best
        identity = identity.with_dtype(
            polished, tester.trial(polished.program).judge.narrowed_dtype(polished)
        )
    if symptom(result) != symptom(smallest):  # the error came from inside a loop or a branch
        identity = identity.with_message_of(result)
    if diagnosis.seen:
        edits = in_its_id.edits if smallest.outcome.status is Status.RAN else ()
        diagnosis = replace(diagnosis, signature=replace(signature, family=family, edits=edits))
    return replace(
        diagnosis,
        identity=identity,
        result=same_with(smallest.spec, same_bug.best, tester) or same_bug.best,
        family=family,
        trigger=trigger,
        same=_named(identity, known),
    )


def unreduced(
    result: Result, tester: Tester, known: Collection[Finding] = (), recurs: bool = True
) -> Diagnosis:
    operator = result.check.culprit or suspect_operator(result)
    signature = sighting.unreduced(result, operator, recurs)
    identity, marks = unreduced_identity(result, operator), (Mark.UNREDUCED,)
    diagnosis = Diagnosis(identity, result, Culprit(operator), marks, signature=signature)
    is_a_race = not recurs and signature.symptom == sighting.UNSTEADY  # its id depends on luck
    bugs = (bug for bug in _bugs(known, tester) if is_a_race or not is_reported(bug[0]))
    ops = {*signature.operators, *(node.op for node in result.program.operations)}
    whole = (
        replace(signature, operators=tuple(ops))
        if result.outcome.status is not Status.RAN
        else signature
    )
    for finding, each in (bug for bug in bugs if bug[1].is_like(whole)):
        traits = sighting.traits_of(result.program, result.spec)
        if each.admits(traits) and may_absorb(finding, result, tester):
            return replace(diagnosis, signature=each, same=finding)
    return replace(diagnosis, same=_named(identity, known))


def _bugs(known: Collection[Finding], tester: Tester) -> list[Bug]:
    """Those that go unreported come first."""
    own: list[Bug] = [(finding, each) for finding in known for each in finding.signatures]
    return sorted(
        [*own, *((None, each) for each in tester.listed)], key=lambda b: is_reported(b[0])
    )


def _named(identity: Identity, known: Collection[Finding]) -> Finding | None:
    """An id groups failures only under a finding that is reported."""
    return next((f for f in known if is_reported(f) and f.signatures and identity.names(f)), None)


def _matched(diagnosis: Diagnosis, alike: Sequence[Bug], tester: Tester) -> Diagnosis:
    assert diagnosis.signature and diagnosis.seen
    seen, pattern = diagnosis.seen, diagnosis.signature.pattern
    for finding, signature in alike:
        if signature.admits(seen) and may_absorb(finding, diagnosis.result, tester):
            own = replace(signature, pattern=pattern) if finding else signature
            return replace(diagnosis, signature=own, seen=None, same=finding)
    for finding, signature in (bug for bug in alike if is_reported(bug[0])):
        own = replace(signature.widened(seen), pattern=pattern)
        is_varied = seeks_variants(finding, tester)
        return replace(diagnosis, signature=own, seen=seen if is_varied else None, same=finding)
    return diagnosis


def _at_a_new_level(
    smallest: Result, hit: Spec, alike: Sequence[Signature], tester: Tester
) -> Result:
    """Back at the level of the hit, if only a lower one has a bug that is known."""
    higher = smallest.spec.at(hit.level)
    if not alike or higher == smallest.spec:
        return smallest
    low, high = (sighting.traits_of(smallest.program, spec) for spec in (smallest.spec, higher))
    has_slid = any(each.admits(low) for each in alike) and not any(s.admits(high) for s in alike)
    return (has_slid and same_with(higher, smallest, tester)) or smallest
