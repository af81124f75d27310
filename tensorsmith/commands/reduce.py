"""`tensorsmith reduce`."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from tensorsmith import display
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.spec import Spec, parse_spec
from tensorsmith.execute.replay import Question, finding_in
from tensorsmith.execute.standard import Standard, case_and_standard
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.triage.standalone.reduction import Reduction, require_replaceable
from tensorsmith.triage.standalone.user_test import UserTest


def run(
    path: Path,
    inputs: Path | None,
    shapes: Sequence[str],
    backend: str | None,
    command: str | None,
    standard: Standard | None,
    seconds: float | None,
    anonymise: bool,
    workers: Workers,
    out: Path,
    as_json: bool,
) -> int:
    if bool(backend) == bool(command and command.strip()):
        raise BadInput("give one of --backend SPEC and --test COMMAND")
    if command and standard:
        raise BadInput("--test is its own standard; leave --expected, --reference and the like out")
    judge = (
        _asked(path, parse_spec(backend)) if backend else UserTest(command or "", workers.timeout)
    )
    require_replaceable(out, path)
    case, standard = case_and_standard(path, inputs, shapes, standard)
    out.resolve().parent.mkdir(parents=True, exist_ok=True)  # fail before the work, not after it
    say = partial(display.say, stderr=True)
    with workers:
        finding, tests = Reduction(
            case, judge, out, workers, seconds, standard, anonymise, say
        ).run()
    if as_json:
        display.emit(
            display.finding_fields(finding, out) | {"tests": tests, "anonymised": anonymise}
        )
    else:
        display.show_finding(finding, out)
    return 1


def _asked(path: Path, spec: Spec) -> Spec | Question:
    """A slowdown or a disagreement shows only in the test that its finding describes."""
    finding = finding_in(path)
    if finding and finding.compiler == spec.compiler and finding.needs_a_rival:
        return Question.of(finding).on(spec)
    return spec
