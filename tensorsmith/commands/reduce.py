"""`tensorsmith reduce`."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from backends.pool import Workers
from backends.spec import Spec, parse_spec
from graphgen.case import Case
from graphgen.errors import BadInput
from graphgen.files.disk import Files, write_files
from graphgen.files.reading import read_case
from graphgen.files.signature import parse_shapes
from tensorsmith import display
from tensorsmith.triage.folder import DESCRIPTION
from tensorsmith.triage.lab import Budget, Lab
from tensorsmith.triage.pipeline import Triaged, diagnose, publish
from tensorsmith.triage.user_test import UserTest, reduce_with

DEFAULT_SECONDS = 600.0
EARLIER_FOLDERS = ("test_data_set_*", "original", "equivalent")


def run(
    path: Path,
    inputs: Path | None,
    shapes: Sequence[str],
    backend: str | None,
    command: str | None,
    seconds: float | None,
    timeout: float | None,
    memory: int | None,
    out: Path,
    as_json: bool,
) -> int:
    if bool(backend) == bool(command and command.strip()):
        raise BadInput("give one of --backend SPEC and --test COMMAND")
    spec = parse_spec(backend) if backend else None
    _require_replaceable(out, path)
    case = read_case(path, inputs, parse_shapes(shapes))
    out.resolve().parent.mkdir(parents=True, exist_ok=True)  # fail before the work, not after it
    with Workers(timeout, memory) as workers:
        lab = Lab(workers, (), Budget(seconds or DEFAULT_SECONDS), _show_progress)
        if spec:
            triaged = _reduce_on(spec, case, path, lab)
        else:
            triaged = reduce_with(UserTest(command or "", timeout), case, lab)
    _write(out, triaged.files or {})
    if as_json:
        display.emit(display.finding_fields(triaged.finding, out) | {"tests": lab.budget.spent})
    else:
        display.show_finding(triaged.finding, out)
    return 1


def _reduce_on(spec: Spec, case: Case, path: Path, lab: Lab) -> Triaged:
    results = []
    for level in lab.workers.expand(spec):
        results.append(lab.trial(case).search(level))
        if results[-1].verdict.kind.is_finding:
            diagnosis = diagnose(results[-1], lab)
            try:
                return publish(diagnosis, case, lab)
            except KeyboardInterrupt:
                return publish(diagnosis, case, lab, in_a_hurry=True)
    verdict = results[-1].verdict
    detail = " ".join(filter(None, [verdict.title[:200], verdict.note]))
    raise BadInput(
        f"{path} does not fail on {spec}, so there is nothing to reduce: "
        f"it is {verdict.kind}{f' ({detail})' if detail else ''}"
    )


def _write(out: Path, files: Files) -> None:
    """In place: `out` may be the working folder, a mounted volume, or hold the user's notes."""
    for stale in (path for pattern in EARLIER_FOLDERS for path in out.glob(pattern)):
        shutil.rmtree(stale)
    write_files(out, files)


def _show_progress(case: Case, budget: Budget) -> None:
    nodes, tests = display.counted(case.node_count, "node"), display.counted(budget.spent, "test")
    display.say(f"{nodes} after {tests}", stderr=True)


def _require_replaceable(out: Path, case: Path) -> None:
    if out.exists() and not out.is_dir():
        raise BadInput(f"{out} is a file; --out must be a new folder")
    if case.resolve().is_relative_to(out.resolve()):
        raise BadInput(f"{out} holds the case itself; --out must be another folder")
    if out.exists() and any(out.iterdir()) and not (out / DESCRIPTION).is_file():
        raise BadInput(f"{out} holds other files; --out must be empty, or an earlier reduction")
