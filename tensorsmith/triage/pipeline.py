"""The steps from a failed test to a finding."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial

from tensorsmith.backends.outcome import Status
from tensorsmith.backends.spec import compiler_of
from tensorsmith.execute import opinions
from tensorsmith.execute.baseline import has_it
from tensorsmith.execute.symptom import evidence_fields, symptom, symptom_in_words
from tensorsmith.execute.test import Result
from tensorsmith.finding import Finding, Mark, State, Triaged
from tensorsmith.graphgen.program import Program
from tensorsmith.oracles.verdict import Kind
from tensorsmith.triage.blame import Culprit, blame, cause_upstream, suspect_operator
from tensorsmith.triage.confirmation import confirmed, is_screened, on_stock, on_the_screen
from tensorsmith.triage.dedup.duplicates import duplicate_of, pattern_of
from tensorsmith.triage.dedup.families import family_of
from tensorsmith.triage.dedup.signature import ids_in_family, operators, unreduced_id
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

BLAME_SECONDS = 60.0  # on top of the reducer's budget, which may be spent by then
SANITIZER = re.compile(r"\w+Sanitizer: [\w-]+")


@dataclass(frozen=True)
class Diagnosis:
    id: str
    result: Result  # of the smallest case, at its lowest failing level
    culprit: Culprit
    marks: tuple[Mark, ...] = ()
    family: tuple[str, ...] = ()


def triage(hit: Result, tester: Tester, known: Collection[Finding], reduce: bool = True) -> Triaged:
    """For a campaign, where most hits are duplicates and must cost little."""
    by_id = {finding.id: finding for finding in known}
    result = tester.repeat(hit)
    recurs = symptom(result) == symptom(hit)
    if recurs and reduce and (same := duplicate_of(result, known, tester)):
        return Triaged(same)
    diagnosis = None
    if is_screened(hit):
        stock = confirmed(hit, tester)
        if recurs and reduce and symptom(stock) == symptom(hit):
            diagnosis = _diagnose_on_the_screen(result, tester, by_id)
        hit, result, recurs = stock, stock, True
    elif recurs and reduce and (quick := on_the_screen(result, tester)):
        diagnosis = _diagnose_on_the_screen(quick, tester, by_id)
    if not recurs:
        diagnosis = _unreduced(hit)
    elif not reduce:
        diagnosis = _unreduced(with_fewer_keys(lowest_failing(result, tester), tester))
    diagnosis = diagnosis or diagnose(result, tester, by_id, seeks_the_cause=True)
    if diagnosis.id in by_id:
        return Triaged(by_id[diagnosis.id])
    return publish(diagnosis, hit.program, tester)


def _diagnose_on_the_screen(
    result: Result, tester: Tester, known_ids: Collection[str]
) -> Diagnosis | None:
    """None unless the stock compiler fails on the reduced program in the same way."""
    diagnosis = diagnose(result, tester, known_ids, seeks_the_cause=True)
    if diagnosis.id in known_ids:
        return diagnosis
    stock = on_stock(diagnosis.result, tester)
    return replace(diagnosis, result=stock) if symptom(stock) == symptom(diagnosis.result) else None


def diagnose(
    result: Result, tester: Tester, known_ids: Collection[str] = (), seeks_the_cause: bool = False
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
    ops = operators(smallest.program)
    ids_of = partial(ids_in_family, smallest, culprit.name, culprit.fixed_by, ops)
    (id_,) = ids_of(())
    if id_ in known_ids or smallest.outcome.status is Status.HANG:  # each try would take seconds
        return Diagnosis(id_, smallest, culprit)
    if seeks_the_cause and (cause := cause_upstream(smallest, culprit.fixed_by, tester)):
        return diagnose(cause, tester, known_ids, seeks_the_cause)
    same_bug.pin(with_fast_option(smallest, tester), culprit.fixed_by)
    reducer.polish()
    ids = ids_of(family := family_of(same_bug.best, same_bug, bool(culprit.fixed_by), tester))
    smallest = same_with(smallest.spec, same_bug.best, tester) or same_bug.best
    return Diagnosis(max(ids, key=known_ids.__contains__), smallest, culprit, family=family)


def publish(
    diagnosis: Diagnosis, original: Program, tester: Tester, in_a_hurry: bool = False
) -> Triaged:
    """Confirm in a fresh worker, hear the other back ends, and write it all down."""
    result, marks = diagnosis.result, list(diagnosis.marks)
    hangs, is_timed = result.outcome.status is Status.HANG, result.check.is_timed
    is_reduced = result.program is not original
    again = result if in_a_hurry else tester.repeat(result, fresh=True)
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
    conditions = {
        Mark.REFERENCE_SUSPECT: heard.reference_suspect,
        Mark.TRANSLATION_SUSPECT: result.translation_suspect,
        Mark.AWAITS_GPU: result.spec.level in compiler_of(result.spec).simulated_levels,
        Mark.GPU_ONLY: heard.cpu_has_it is False,
        Mark.CPU_TOO: heard.cpu_has_it is True,
        Mark.INVALID_GRAPH: not result.check.needs_a_valid_program,
    }
    finding = Finding(
        id=diagnosis.id,
        compiler=result.spec.compiler,
        backend=str(result.spec),
        verdict=result.verdict.kind,
        title=result.check.title(_title(diagnosis)),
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
        check=result.check,
        state=State.by_baseline(is_old),
    )
    return Triaged(finding, finding_files(finding, result, trial, original))


def _unreduced(result: Result) -> Diagnosis:
    operator = result.check.culprit or suspect_operator(result)
    return Diagnosis(unreduced_id(result, operator), result, Culprit(operator), (Mark.UNREDUCED,))


def _title(diagnosis: Diagnosis) -> str:
    program, culprit = diagnosis.result.program, diagnosis.culprit.name
    hangs = diagnosis.result.outcome.status is Status.HANG  # only its nodes were reduced
    graph = program.in_words(is_minimal=not (hangs or Mark.UNREDUCED in diagnosis.marks))
    if report := SANITIZER.search(diagnosis.result.outcome.message):
        return f"{report[0]}: {graph}"
    part, _, operator = culprit.rpartition(": ")
    prefix = part if operator in operators(program) and program.node_count <= 4 else culprit
    return f"{prefix}: {graph}" if prefix else graph
