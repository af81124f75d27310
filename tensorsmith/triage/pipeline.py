"""The steps from a failed test to a finding."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace

from tensorsmith.backends.outcome import Status
from tensorsmith.backends.spec import compiler_of
from tensorsmith.backends.worker import faults
from tensorsmith.execute import opinions
from tensorsmith.execute.baseline import has_it
from tensorsmith.execute.symptom import evidence_fields, symptom, symptom_in_words
from tensorsmith.execute.test import Result
from tensorsmith.finding import Finding, Mark, State, Triaged
from tensorsmith.graphgen.program import Program
from tensorsmith.oracles.verdict import Kind
from tensorsmith.triage.blame import Culprit, blame, cause_upstream, suspect_operator
from tensorsmith.triage.confirmation import confirmed, is_screened, on_stock, on_the_screen
from tensorsmith.triage.dedup.duplicates import duplicate_of, has_id_and_trigger, pattern_of
from tensorsmith.triage.dedup.families import family_of
from tensorsmith.triage.dedup.identity import Identity, identity_of, unreduced_identity
from tensorsmith.triage.dedup.signature import operators
from tensorsmith.triage.native import in_its_own_language
from tensorsmith.triage.reduce.reducer import reducer_for
from tensorsmith.triage.reduce.same_bug import SameBug
from tensorsmith.triage.reduce.settings import (
    cheapest,
    lowest_failing,
    same_with,
    with_fast_option,
    with_fewer_keys,
)
from tensorsmith.triage.repro.folder import finding_files
from tensorsmith.triage.tester import Budget, Tester
from tensorsmith.triage.trigger import NO_TRIGGER, Trigger, trigger_of

BLAME_SECONDS = 60.0  # on top of the reducer's budget, which may be spent by then
SANITIZER = re.compile(r"\w+Sanitizer: [\w-]+")


@dataclass(frozen=True)
class Diagnosis:
    identity: Identity
    result: Result  # of the smallest case, at its lowest failing level
    culprit: Culprit
    marks: tuple[Mark, ...] = ()
    family: tuple[str, ...] = ()
    trigger: Trigger = NO_TRIGGER
    is_confirmed: bool = False  # its result comes from a fresh worker


def triage(hit: Result, tester: Tester, known: Collection[Finding], reduce: bool = True) -> Triaged:
    """For a campaign, where most hits are duplicates and must cost little."""
    result = tester.repeat(hit)
    recurs = symptom(result) == symptom(hit)
    if recurs and reduce and (same := duplicate_of(result, known, tester)):
        return Triaged(same)
    diagnosis = None
    if is_screened(hit):
        if recurs and reduce:
            diagnosis = diagnose_on_the_screen(result, tester, known, seeks_the_cause=True)
        if diagnosis is None:
            hit, result, recurs = (stock := confirmed(hit, tester)), stock, True
    elif recurs and reduce and (quick := on_the_screen(result, tester)):
        diagnosis = diagnose_on_the_screen(quick, tester, known, seeks_the_cause=True)
    if not recurs:
        diagnosis = _unreduced(hit)
    elif not reduce:
        diagnosis = _unreduced(with_fewer_keys(lowest_failing(result, tester), tester))
    diagnosis = diagnosis or diagnose(result, tester, known, seeks_the_cause=True)
    if same := diagnosis.identity.among(known):
        return Triaged(_also_known_as(same, diagnosis.identity))
    return publish(diagnosis, hit.program, tester)


def _also_known_as(finding: Finding, identity: Identity) -> Finding:
    """So that the next hit with this symptom is recognised at once."""
    if not finding.former_ids:
        return finding
    aliases = dict.fromkeys([*finding.aliases, *identity.own])
    former = dict.fromkeys([*finding.former_ids, *identity.former])
    aliases.pop(finding.id, None)
    return replace(finding, aliases=tuple(aliases), former_ids=tuple(former))


def diagnose_on_the_screen(
    result: Result, tester: Tester, known: Collection[Finding] = (), seeks_the_cause: bool = False
) -> Diagnosis | None:
    """None unless the stock compiler fails on the reduced program in the same way."""
    diagnosis = diagnose(result, tester, known, seeks_the_cause)
    if diagnosis.identity.among(known):
        return diagnosis
    stock = on_stock(diagnosis.result, tester)
    is_same = symptom(stock) == symptom(diagnosis.result)
    return replace(diagnosis, result=stock, is_confirmed=True) if is_same else None


def diagnose(
    result: Result, tester: Tester, known: Collection[Finding] = (), seeks_the_cause: bool = False
) -> Diagnosis:
    """Reduce and blame. With `seeks_the_cause`, an error gives way to a failure upstream of it."""
    result = cheapest(result, tester)
    if result.check.culprit or not result.check.needs_a_valid_program:  # no edit would help
        return _unreduced(with_fewer_keys(result, tester))
    same_bug = SameBug(result, tester)
    reducer = reducer_for(result.program, same_bug, tester, result.spec)
    evidence = result.verdict.evidence
    reducer.shrink_nodes(evidence.output if evidence else "")
    blame_tester = replace(tester, budget=Budget(BLAME_SECONDS), baseline=None)
    try:
        smallest = with_fewer_keys(lowest_failing(same_bug.best, blame_tester), blame_tester)
        culprit = blame(smallest, blame_tester)
    except KeyboardInterrupt:
        return _unreduced(same_bug.best)
    tester.budget.spent += blame_tester.budget.spent
    if not reducer.is_minimal:
        return replace(_unreduced(smallest), culprit=culprit)
    fixed_by = culprit.fixed_by
    plain = identity_of(smallest, culprit.name, fixed_by, (), NO_TRIGGER)
    alike = (f for f in known if has_id_and_trigger(f, plain.former, smallest, tester))
    if same := next(alike, None):
        return Diagnosis(Identity([same.id]), smallest, culprit)
    if smallest.outcome.status is Status.HANG:  # each try would take seconds
        return Diagnosis(plain, smallest, culprit)
    if seeks_the_cause and (cause := cause_upstream(smallest, fixed_by, tester)):
        return diagnose(cause, tester, known, seeks_the_cause)
    same_bug.pin(with_fast_option(smallest, tester), fixed_by)
    reducer.polish()
    family = family_of(same_bug.best, same_bug, bool(fixed_by), tester)
    trigger_tester = replace(tester, budget=Budget(BLAME_SECONDS), baseline=None)
    trigger = trigger_of(same_bug.best, fixed_by, trigger_tester)
    tester.budget.spent += trigger_tester.budget.spent
    reducer.tidy()  # last, since an operator's family and its attributes differ by opset
    identity = identity_of(smallest, culprit.name, fixed_by, family, trigger)
    if smallest.program.node_count == 1 and not (fixed_by or smallest.check.is_comparative):
        polished = same_bug.best
        identity = identity.with_dtype(
            polished, tester.trial(polished.program).judge.narrowed_dtype(polished)
        )
    if symptom(result) != symptom(smallest):  # the error came from inside a loop or a branch
        identity = identity.with_message_of(result)
    smallest = same_with(smallest.spec, same_bug.best, tester) or same_bug.best
    return Diagnosis(identity, smallest, culprit, family=family, trigger=trigger)


def publish(
    diagnosis: Diagnosis, original: Program, tester: Tester, in_a_hurry: bool = False
) -> Triaged:
    """Confirm in a fresh worker, hear the other back ends, and write it all down."""
    result, marks = diagnosis.result, list(diagnosis.marks)
    hangs, is_timed = result.outcome.status is Status.HANG, result.check.is_timed
    is_reduced = result.program is not original
    again = result if in_a_hurry or diagnosis.is_confirmed else tester.repeat(result, fresh=True)
    if symptom(again) == symptom(result):
        result = again if hangs or is_timed else result
    elif (hangs or is_timed) and is_reduced:  # the smaller case is too quick
        return publish(_unreduced(replace(result, program=original)), original, tester)
    elif is_reduced and (whole := tester.repeat(result, original, fresh=True)).is_hit:
        return publish(_unreduced(whole), original, tester)  # the reducer's worker was spoilt
    else:
        marks.append(Mark.FLAKY)
        if is_timed or hangs:  # the machine can be slow for reasons of its own
            result = replace(result, verdict=replace(result.verdict, kind=Kind.UNDECIDED))
    trial = tester.trial(result.program)
    with tester.workers.hurried(hangs):
        heard = opinions.UNASKED if in_a_hurry else opinions.gather(trial, result)
        builds = {} if in_a_hurry else opinions.builds_with_it(trial, result)
        # A failure that does not recur cannot clear the baseline.
        is_old = (tester.baseline and Mark.FLAKY in marks) or has_it(result, tester.baseline, trial)
    result = opinions.with_precision_hint(trial, result)
    is_final = not (in_a_hurry or marks or tester.budget.is_spent)
    native = in_its_own_language(result, tester) if is_final else None
    conditions = {
        Mark.REFERENCE_SUSPECT: heard.reference_suspect,
        Mark.TRANSLATION_SUSPECT: result.translation_suspect,
        Mark.DISPUTED: result.verdict.is_disputed,
        Mark.AWAITS_GPU: result.spec.level in compiler_of(result.spec).simulated_levels,
        Mark.GPU_ONLY: heard.cpu_has_it is False,
        Mark.CPU_TOO: heard.cpu_has_it is True,
        Mark.INVALID_GRAPH: not result.check.needs_a_valid_program,
    }
    finding = Finding(
        id=diagnosis.identity.own[0],
        compiler=result.spec.compiler,
        backend=str(result.spec),
        verdict=result.verdict.kind,
        title=result.check.title(_title(diagnosis, native)),
        culprit=diagnosis.culprit.name,
        nodes=result.program.node_count,
        symptom=symptom_in_words(result),
        evidence=evidence_fields(result),
        others=heard.others,
        builds=builds,
        marks=(*marks, *(mark for mark, holds in conditions.items() if holds)),
        pattern=pattern_of(result.program),
        family=diagnosis.family,
        fixed_by=diagnosis.culprit.fixed_by,
        trigger=str(diagnosis.trigger),
        edits=diagnosis.trigger.edits,
        dtypes=tuple(sorted(result.program.dtypes)),
        aliases=diagnosis.identity.aliases,
        former_ids=tuple(diagnosis.identity.former),
        check=result.check,
        state=State.by_baseline(is_old),
    )
    files = finding_files(finding, result, trial, original, native)
    if faults.so_far():
        finding = replace(finding, marks=(*finding.marks, Mark.OWN_FAULT))
        files = finding_files(finding, result, trial, original, native)
    return Triaged(finding, files)


def _unreduced(result: Result) -> Diagnosis:
    operator = result.check.culprit or suspect_operator(result)
    return Diagnosis(
        unreduced_identity(result, operator), result, Culprit(operator), (Mark.UNREDUCED,)
    )


def _title(diagnosis: Diagnosis, native: Result | None) -> str:
    program, culprit = diagnosis.result.program, diagnosis.culprit.name
    if native:  # its maintainers know their own operators
        return f"{culprit.partition(': ')[0]}: {native.program.in_words()}"
    hangs = diagnosis.result.outcome.status is Status.HANG  # only its nodes were reduced
    graph = program.in_words(is_minimal=not (hangs or Mark.UNREDUCED in diagnosis.marks))
    # The title of a few nodes lists their attributes already.
    if any(
        words.rpartition(" ")[2] not in re.findall(r"\w+", graph)
        for _, words in diagnosis.trigger.edits
    ):
        graph += f", unless {diagnosis.trigger}"
    if report := SANITIZER.search(diagnosis.result.outcome.message):
        return f"{report[0]}: {graph}"
    part, _, operator = culprit.rpartition(": ")
    prefix = part if operator in operators(program) and program.node_count <= 4 else culprit
    return f"{prefix}: {graph}" if prefix else graph
