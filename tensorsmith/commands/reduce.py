"""`tensorsmith reduce`."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from tensorsmith import display
from tensorsmith.backends.compiler import parse_spec
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.spec import Spec
from tensorsmith.commands.reading import program_and_standard
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.standard import Standard
from tensorsmith.execute.test import Check
from tensorsmith.finding import finding_in
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.stranger import require_nothing_foreign
from tensorsmith.triage.standalone.reduction import Reduction, require_replaceable
from tensorsmith.triage.standalone.user_test import UserTest


def run(
    path: Path,
    inputs: Path | None,
    shapes: Sequence[str],
    standard: Standard | None,
    backend: str | None,
    command: str | None,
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
    subject, check = _asked(path, parse_spec(backend)) if backend else (None, NUMERIC)
    require_replaceable(out, path)
    case, standard = program_and_standard(path, inputs, shapes, standard)
    out.resolve().parent.mkdir(parents=True, exist_ok=True)  # fail before the work, not after it
    say = partial(display.say, stderr=True)
    with workers:
        tested = subject or UserTest(command or "", workers.timeout)
        finding, tests = Reduction(
            case, tested, out, workers, seconds, standard, anonymise, say, check
        ).run()
    if as_json:
        display.emit(
            display.finding_fields(finding, out) | {"tests": tests, "anonymised": anonymise}
        )
    else:
        display.show_finding(finding, out)
    return 1


def _asked(path: Path, spec: Spec) -> tuple[Spec, Check]:
    """A slowdown or a disagreement shows only in the test that its finding describes."""
    finding = finding_in(path)
    if finding and finding.compiler == spec.compiler and finding.check.is_comparative:
        its, check = finding.spec.on(spec), finding.check.on(finding.spec, spec)
        require_nothing_foreign(path, finding, its, check, [spec])
        return its, check
    return spec, NUMERIC
