"""From a diagnosis to a finding and its folder."""

from dataclasses import replace

from tensorsmith.backends.compiler import compiler_of
from tensorsmith.backends.outcome import Status
from tensorsmith.backends.spec import Spec
from tensorsmith.cause import Cause
from tensorsmith.execute import opinions
from tensorsmith.execute.baseline import ever_has_it
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.symptom import evidence_fields, symptom, symptom_in_words
from tensorsmith.finding import Finding, Mark, State, Triaged
from tensorsmith.graphgen import faults
from tensorsmith.graphgen.program import Program
from tensorsmith.oracles.verdict import Kind
from tensorsmith.signature import Signature
from tensorsmith.triage.confirmation import require_without_probes
from tensorsmith.triage.dedup import sighting
from tensorsmith.triage.dedup.ids import digest, operators
from tensorsmith.triage.diagnosis import Diagnosis, unreduced
from tensorsmith.triage.native import in_its_own_language
from tensorsmith.triage.repro.folder import finding_files
from tensorsmith.triage.retesting import with_its_harm
from tensorsmith.triage.suspects.listing import Suspects, suspects_of
from tensorsmith.triage.tester import Tester
from tensorsmith.triage.title import title_of

LONGEST_MESSAGE = 2000
MOST_LINES = 40  # of a change, that a finding lists


def publish(
    diagnosis: Diagnosis, original: Program, tester: Tester, in_a_hurry: bool = False
) -> Triaged:
    """Confirm in a fresh worker, hear the other back ends, and write it all down."""
    result, marks, signature = diagnosis.result, list(diagnosis.marks), diagnosis.signature
    hangs, is_timed = result.outcome.status is Status.HANG, result.check.is_timed
    is_reduced = result.program is not original
    again = result if in_a_hurry or diagnosis.is_confirmed else tester.repeat(result, fresh=True)
    is_unsteady = bool(signature and signature.symptom == sighting.UNSTEADY)
    if symptom(again) == symptom(result) and not (is_unsteady and result.check == NUMERIC):
        result = again if hangs or is_timed else result
    elif (hangs or is_timed) and is_reduced:  # the smaller case is too quick
        return publish(unreduced(replace(result, program=original), tester), original, tester)
    elif is_reduced and (whole := tester.repeat(result, original, fresh=True)).is_hit:
        # The reducer's worker was spoilt.
        return publish(unreduced(whole, tester), original, tester)
    else:
        marks.append(Mark.FLAKY)
        if signature and result.verdict.kind is Kind.WRONG:
            signature = sighting.unreduced(result, "", recurs=False)
        if is_timed or hangs:  # the machine can be slow for reasons of its own
            result = replace(result, verdict=replace(result.verdict, kind=Kind.UNDECIDED))
    trial = tester.trial(result.program)
    with tester.workers.hurried(hangs):
        heard = opinions.UNASKED if in_a_hurry else opinions.gather(trial, result)
        builds = {} if in_a_hurry else opinions.builds_with_it(trial, result)
        recurs = not (signature and signature.symptom == sighting.UNSTEADY)
        is_old = ever_has_it(result, tester.baseline, trial, recurs)
    if not (in_a_hurry or is_old or Mark.FLAKY in marks):
        require_without_probes(result, tester)
    result = opinions.with_precision_hint(trial, result)
    is_final = not (in_a_hurry or marks or tester.budget.is_spent)
    native = in_its_own_language(result, tester, is_final)
    located = again if again.outcome.probes and symptom(again) == symptom(result) else result
    is_regression = bool(tester.baseline) and is_old is False
    suspects = suspects_of(located, diagnosis.culprit, tester, is_regression, in_a_hurry)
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
        title=result.check.title(title_of(diagnosis, native, tester, in_a_hurry)),
        culprit=diagnosis.culprit.name,
        nodes=result.program.node_count,
        symptom=symptom_in_words(result),
        evidence=evidence_fields(result),
        others=heard.others,
        builds=builds,
        marks=(*marks, *(mark for mark, holds in conditions.items() if holds)),
        signatures=(signature,) if signature else (),
        outcome={
            "status": result.outcome.status,
            "message": result.outcome.message[:LONGEST_MESSAGE],
            "frames": result.outcome.frames,
        },
        family=diagnosis.family,
        fixed_by=diagnosis.culprit.fixed_by,
        suspects=suspects.listed,
        cause=_cause(diagnosis, signature, suspects, tester) if not marks else None,
        owner=diagnosis.culprit.owner,
        trigger=str(diagnosis.trigger),
        dtypes=tuple(sorted(result.program.dtypes)),
        aliases=diagnosis.identity.aliases,
        changed=tuple(
            tester.change.lines_run([*result.outcome.probes, *again.outcome.probes])[:MOST_LINES]
        ),
        passes_on=_build_name(tester.baseline, tester) if is_old is False else "",
        check=result.check,
        state=State.by_baseline(is_old),
    )
    finding = with_its_harm(finding, result, original, diagnosis.trigger, tester, in_a_hurry)
    files = finding_files(finding, result, trial, original, native)
    if faults.so_far():
        finding = replace(finding, marks=(*finding.marks, Mark.OWN_FAULT))
        files = finding_files(finding, result, trial, original, native)
    return Triaged(finding, files, result.program)


def _cause(
    diagnosis: Diagnosis, signature: Signature | None, suspects: Suspects, tester: Tester
) -> Cause:
    spec, first = diagnosis.result.spec, next(iter(suspects.listed), None)
    return Cause(
        digest(tester.workers.describe(spec).fingerprint, repr(spec.environment)),
        tuple(map(compiler_of(spec).pass_family, diagnosis.culprit.fixed_by)),
        diagnosis.trigger.edits,
        tuple(sorted({*operators(diagnosis.result.program), *diagnosis.family})),
        signature.options if signature else (),
        signature.needs if signature else {},
        diagnosis.result.outcome.frames[:1],
        f"{first.file}:{first.function}" if first and first.file else "",
        f"{first.file}:{first.line}" if first and first.file else "",
        suspects.rare,
        suspects.telling,
        diagnosis.result.program.file_traits,
    )


def _build_name(spec: Spec | None, tester: Tester) -> str:
    build = spec and tester.workers.describe(spec)
    return f"{build.name} {build.version}".removesuffix(" unknown") if build else ""
