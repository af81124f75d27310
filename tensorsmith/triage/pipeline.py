"""The steps from a failed test to a finding."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial

from tensorsmith.backends.outcome import Status
from tensorsmith.execute import opinions
from tensorsmith.execute.baseline import is_reworded
from tensorsmith.execute.symptom import evidence_fields, symptom, symptom_in_words
from tensorsmith.execute.trial import Result
from tensorsmith.finding import Finding, Mark, State, Triaged
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.oracles.verdict import Kind
from tensorsmith.triage.blame import Culprit, blame, suspect_operator
from tensorsmith.triage.dedup.duplicates import cause_upstream, pattern_of, recognise
from tensorsmith.triage.dedup.families import kin_of
from tensorsmith.triage.dedup.signature import ids_of_kin, operators, unreduced_id
from tensorsmith.triage.lab import Budget, Lab
from tensorsmith.triage.reduce.reducer import Reducer
from tensorsmith.triage.reduce.same_bug import SameBug
from tensorsmith.triage.reduce.settings import (
    cheapest,
    lowest_failing,
    same_with,
    thrifty,
    with_fewer_keys,
)
from tensorsmith.triage.repro.folder import finding_files
from tensorsmith.wording import graph_in_words

BLAME_SECONDS = 60.0  # on top of the reducer's budget, which may be spent by then
SANITIZER = re.compile(r"\w+Sanitizer: [\w-]+")


@dataclass(frozen=True)
class Diagnosis:
    id: str
    result: Result  # of the smallest case, at its lowest failing level
    culprit: Culprit
    marks: tuple[Mark, ...] = ()
    kin: tuple[str, ...] = ()


def triage(hit: Result, lab: Lab, known: Collection[Finding], reduce: bool = True) -> Triaged:
    """For a campaign, where most hits are repeats and must cost little."""
    by_id = {finding.id: finding for finding in known}
    result = lab.repeat(hit)
    if symptom(result) != symptom(hit):
        diagnosis = _unreduced(hit)
    elif reduce and (same := recognise(result, known, lab)):
        return Triaged(same)
    elif reduce:
        diagnosis = diagnose(result, lab, by_id, seeks_the_cause=True)
    else:
        diagnosis = _unreduced(with_fewer_keys(lowest_failing(result, lab), lab))
    if diagnosis.id in by_id:
        return Triaged(by_id[diagnosis.id])
    return publish(diagnosis, hit.case, lab)


def diagnose(
    result: Result, lab: Lab, known_ids: Collection[str] = (), seeks_the_cause: bool = False
) -> Diagnosis:
    """Reduce and blame. With `seeks_the_cause`, an error gives way to a failure upstream of it."""
    result = cheapest(result, lab)
    if result.flaw:  # every edit would have to keep the graph invalid in just that way
        return _unreduced(with_fewer_keys(result, lab))
    same_bug = SameBug(result, lab)
    reducer = Reducer(result.case, same_bug, lab, result.spec)
    evidence = result.verdict.evidence
    reducer.shrink_nodes(evidence.output if evidence else "")
    blame_lab = Lab(lab.workers, lab.peers, Budget(BLAME_SECONDS), standard=lab.standard)
    try:
        smallest = with_fewer_keys(lowest_failing(same_bug.best, blame_lab), blame_lab)
        culprit = blame(smallest, blame_lab)
    except KeyboardInterrupt:
        return _unreduced(same_bug.best)
    lab.budget.spent += blame_lab.budget.spent
    if not reducer.is_minimal:
        return replace(_unreduced(smallest), culprit=culprit)
    ids_of = partial(ids_of_kin, smallest, culprit.name, culprit.cure, operators(smallest.case))
    (id_,) = ids_of(())
    if id_ in known_ids or smallest.outcome.status is Status.HANG:  # each try would take seconds
        return Diagnosis(id_, smallest, culprit)
    if seeks_the_cause and (cause := cause_upstream(smallest, culprit.cure, lab)):
        return diagnose(cause, lab, known_ids, seeks_the_cause)
    same_bug.pin(thrifty(smallest, lab), culprit.cure)
    reducer.polish()
    ids = ids_of(kin := kin_of(same_bug.best, same_bug, bool(culprit.cure), lab))
    smallest = same_with(smallest.spec, same_bug.best, lab) or same_bug.best
    return Diagnosis(next((i for i in ids if i in known_ids), ids[0]), smallest, culprit, kin=kin)


def publish(diagnosis: Diagnosis, original: Case, lab: Lab, in_a_hurry: bool = False) -> Triaged:
    """Confirm in a fresh worker, hear the other back ends, and write it all down."""
    result, marks = diagnosis.result, list(diagnosis.marks)
    hangs = result.outcome.status is Status.HANG
    again = result if in_a_hurry else lab.repeat(result, fresh=True)
    if symptom(again) == symptom(result):
        result = again if hangs or result.race else result
    elif (hangs or result.race) and result.case is not original:  # the smaller case is too quick
        return publish(_unreduced(replace(result, case=original)), original, lab)
    else:
        marks.append(Mark.FLAKY)
        if result.race:  # a slowdown that does not recur is none
            result = replace(result, verdict=replace(result.verdict, kind=Kind.UNDECIDED))
    trial = lab.trial(result.case, result.flaw)
    with lab.workers.hurried(hangs):
        heard = opinions.UNASKED if in_a_hurry else opinions.gather(trial, result)
        builds = {} if in_a_hurry else opinions.builds_with_it(trial, result)
        # A failure that does not recur cannot clear the baseline.
        is_old = Mark.FLAKY in marks or is_reworded(result, lab.baseline, trial)
    result = opinions.with_precision_hint(trial, result)
    conditions = {
        Mark.REFERENCE_SUSPECT: heard.reference_suspect,
        Mark.TRANSLATION_SUSPECT: result.translation_suspect,
        Mark.INVALID_GRAPH: bool(result.flaw),
    }
    finding = Finding(
        id=diagnosis.id,
        compiler=result.spec.compiler,
        backend=str(result.spec),
        verdict=result.verdict.kind,
        title=_title(diagnosis),
        culprit=diagnosis.culprit.name,
        nodes=result.case.node_count,
        symptom=symptom_in_words(result),
        evidence=evidence_fields(result),
        others=heard.others,
        builds=builds,
        marks=(*marks, *(mark for mark, holds in conditions.items() if holds)),
        pattern=pattern_of(result.case),
        kin=diagnosis.kin,
        cure=diagnosis.culprit.cure,
        equivalent=result.rewrite,
        race=result.race.to_json() if result.race else None,
        state=State.INHERITED if lab.baseline and is_old else State.OPEN,
    )
    return Triaged(finding, finding_files(finding, result, trial, original))


def _unreduced(result: Result) -> Diagnosis:
    operator = suspect_operator(result)
    return Diagnosis(unreduced_id(result, operator), result, Culprit(operator), (Mark.UNREDUCED,))


def _title(diagnosis: Diagnosis) -> str:
    case, culprit = diagnosis.result.case, diagnosis.culprit.name
    if diagnosis.result.flaw:
        return f"an invalid graph is not refused: {diagnosis.result.flaw}"
    hangs = diagnosis.result.outcome.status is Status.HANG  # only its nodes were reduced
    graph = graph_in_words(case, is_minimal=not (hangs or Mark.UNREDUCED in diagnosis.marks))
    if report := SANITIZER.search(diagnosis.result.outcome.message):
        return f"{report[0]}: {graph}"
    part, _, operator = culprit.rpartition(": ")
    prefix = part if operator in operators(case) and case.node_count <= 4 else culprit
    return f"{prefix}: {graph}" if prefix else graph
