"""What other levels and compilers say about a failure, and whether to doubt the reference."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib.util import find_spec

from tensorsmith.backends.build import Build
from tensorsmith.backends.compiler import compiler_of
from tensorsmith.backends.outcome import Status
from tensorsmith.backends.spec import BUILT_IN, Spec
from tensorsmith.execute.baseline import replays, shown_by
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.format import format_of
from tensorsmith.execute.symptom import symptom
from tensorsmith.execute.test import Result
from tensorsmith.execute.trial import Trial
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.oracles.verdict import Aspect, Kind


@dataclass(frozen=True)
class Opinions:
    others: Mapping[str, str]  # by full SPEC: "ok", or the verdict with what it gave
    reference_suspect: bool
    cpu_has_it: bool | None = None  # of a failure on a GPU, if the CPU can run the test


UNASKED = Opinions({}, reference_suspect=False)


def gather(trial: Trial, result: Result) -> Opinions:
    if result.check != NUMERIC:
        return UNASKED
    others = [NUMERIC.test(trial, spec) for spec in _witnesses(trial, result)]
    if result.verdict.kind is Kind.WRONG and not trial.standard:
        others += _until_one_is_right(trial, [result, *others])
    on_the_cpu = _on_the_cpu(trial, result)
    return Opinions(
        {str(other.spec): _summary(other, result) for other in [*others, *on_the_cpu]},
        result.verdict.kind is Kind.WRONG and trial.judge.is_reference_suspect(result, others),
        shown_by(on_the_cpu, result),
    )


def _until_one_is_right(trial: Trial, heard: Sequence[Result]) -> list[Result]:
    """The other installed compilers, the quickest first, while none bears the reference out."""
    asked, results = {result.spec.compiler for result in heard}, list[Result]()
    specs = [Spec(name) for name in BUILT_IN if name not in asked and find_spec(name)]
    for spec in sorted(specs, key=lambda spec: compiler_of(spec).timeout_s):
        compiler = compiler_of(spec)
        if any(result.verdict.kind is Kind.OK for result in (*heard, *results)):
            break
        if compiler.runs_programs and trial.program.format in compiler.formats:
            with suppress(BadInput):  # it is installed, and does not work
                results.append(NUMERIC.test(trial, trial.workers.control(spec)))
    return results


def _on_the_cpu(trial: Trial, result: Result) -> list[Result]:
    """A test that failed on a GPU, on the same build's CPU. A user's back end may have none."""
    if result.spec.gpu is None:
        return []
    on_the_cpu = result.spec.without_keys(["device", *compiler_of(result.spec).gpu_keys])
    return list(replays(result, on_the_cpu, trial))


def with_precision_hint(trial: Trial, result: Result) -> Result:
    """Hardware that computes in fewer bits is no bug, but it must be declared."""
    verdict, evidence = result.verdict, result.verdict.evidence
    if not (verdict.kind is Kind.WRONG and evidence and evidence.aspect is Aspect.VALUE):
        return result
    is_ours = not (result.check.is_comparative or trial.standard)
    if not is_ours or result.spec.precision or not result.outcome.outputs:  # a stored hit has none
        return result
    if not (fitting := trial.judge.explaining_precisions(result)):
        return result
    names = [name for name, roundoff in fitting.items() if roundoff == min(fitting.values())]
    hint = f"precision={' or '.join(names)} would explain it"
    note = "; ".join(filter(None, [verdict.note, hint]))
    return replace(result, verdict=replace(verdict, note=note))


def builds_with_it(trial: Trial, result: Result) -> dict[str, bool | None]:
    """If several builds of the compiler are in use, which of them have the bug.

    None: that build refuses the graph, or fails on it in another way.
    """
    describe, spec = trial.workers.describe, result.spec
    peers = {
        describe(peer).fingerprint: peer for peer in trial.peers if peer.compiler == spec.compiler
    }
    peers.pop(describe(spec).fingerprint, None)
    if not peers or result.check.is_comparative:
        return {}
    answers: dict[Build, bool | None] = {describe(spec): True}
    for peer in peers.values():
        plain = compiler_of(peer).options.removed(peer)
        tests = list(replays(result, plain.at(None), trial))
        has_it = any(symptom(test) == symptom(result) for test in tests)
        is_clear = bool(tests) and all(test.verdict.kind is Kind.OK for test in tests)
        answers[describe(peer)] = has_it if has_it or is_clear else None
    versions = [build.version for build in answers]
    return {
        build.long_name if versions.count(build.version) > 1 else build.version: answer
        for build, answer in answers.items()
    }


def _witnesses(trial: Trial, result: Result) -> list[Spec]:
    describe, spec = trial.workers.describe, result.spec
    build = describe(spec)
    usual = () if result.outcome.status is Status.HANG else build.usual_levels  # each may hang
    levels = [name for name in build.levels if name in (build.control_level, *usual)]
    plain = compiler_of(spec).options.removed(spec)
    specs = [plain.at(level) for level in levels if level not in build.side_levels]
    specs = list(filter(trial.workers.is_usable, specs))
    for peer in filter(None, [*trial.peers, format_of(trial.program).witness]):
        if describe(peer).fingerprint != build.fingerprint:
            specs.append(trial.workers.control(peer))
    return [other for other in dict.fromkeys(specs) if other != spec]


def _summary(other: Result, result: Result) -> str:
    kind, title = other.verdict.kind, other.verdict.title
    if not other.is_hit:
        return kind
    return f"{kind}, {'the same' if title == result.verdict.title else title[:100]}"
