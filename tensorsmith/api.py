"""The Python API. Its results have the fields that `--json` prints under the same names."""

import os
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Self

import numpy as np
import onnx

from tensorsmith.backends.compiler import parse_spec
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.campaign.executors.local import LocalExecutor
from tensorsmith.campaign.planning import make_plan
from tensorsmith.campaign.run import run_campaign
from tensorsmith.campaign.store.reader import Campaign
from tensorsmith.checker import Checker
from tensorsmith.execute.cases import read_program
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.onnx import generate as generation
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.files.reading import case_of
from tensorsmith.graphgen.program import Program
from tensorsmith.options import FuzzOptions
from tensorsmith.oracles.verdict import Kind
from tensorsmith.triage.standalone.reduction import Reduction, require_replaceable

PathLike = str | os.PathLike[str]
CaseLike = Program | onnx.ModelProto | PathLike
Inputs = Mapping[str, np.ndarray]
Names = str | Iterable[str]
POSITIVE = (
    "seconds",
    "tests",
    "jobs",
    "gpu_jobs",
    "nodes",
    "timeout",
    "memory",
    "threshold",
    "floor",
)


@dataclass(frozen=True)
class Verdict:
    """Of one case on one back end at one level."""

    backend: str
    verdict: str
    title: str
    replay: str
    rewrites: tuple[str, ...]

    @property
    def is_finding(self) -> bool:
        return Kind(self.verdict).is_finding


@dataclass(frozen=True)
class Finding:
    id: str
    backend: str
    verdict: str
    title: str
    culprit: str
    symptom: str
    count: int
    nodes: int
    path: Path


@dataclass(frozen=True)
class Summary:
    """Of a whole campaign."""

    tests: int
    verdicts: dict[str, int]
    rewrites: dict[str, int]
    findings: list[Finding]  # that are open
    untriaged: int


class Session:
    """Keeps the compilers loaded from one call to the next. Use it from one thread."""

    def __init__(
        self, backends: Names, *, timeout: float | None = None, memory: int | None = None
    ) -> None:
        _require_positive(timeout=timeout, memory=memory)
        self._checker = Checker(list(map(parse_spec, _listed(backends))), Workers(timeout, memory))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._checker.workers.close()

    def check(self, case: CaseLike, *, inputs: Inputs | None = None) -> list[Verdict]:
        """One verdict for each back end and level."""
        tests = self._checker.tests(self._checker.trial(_case(case, inputs)))
        return [_public(Verdict, test.fields()) for test in tests]


def generate(
    count: int = 1,
    *,
    seed: int = 0,
    nodes: int = 10,
    ops: Names | None = None,
    dtypes: Names | None = None,
    opset: int | None = None,
) -> list[Case]:
    """The cases that the command writes for the same flags."""
    _require_positive(nodes=nodes)
    options = generation.parse_options(nodes, _joined(ops), _joined(dtypes), opset)
    return [generation.generate(seed, index, options) for index in range(count)]


def check(
    case: CaseLike,
    backends: Names,
    *,
    inputs: Inputs | None = None,
    timeout: float | None = None,
    memory: int | None = None,
) -> list[Verdict]:
    """`Session.check`, in a session of its own."""
    with Session(backends, timeout=timeout, memory=memory) as session:
        return session.check(case, inputs=inputs)


def reduce(
    case: CaseLike,
    backend: str,
    out: PathLike,
    *,
    inputs: Inputs | None = None,
    seconds: float | None = None,
    timeout: float | None = None,
    memory: int | None = None,
) -> Finding:
    """Makes `out` the finding's folder. Raises BadInput if the case does not fail."""
    _require_positive(seconds=seconds, timeout=timeout, memory=memory)
    spec = parse_spec(os.fspath(backend))
    require_replaceable(Path(out), Path(case) if isinstance(case, str | os.PathLike) else None)
    with Workers(timeout, memory) as workers:
        found, _ = Reduction(_case(case, inputs), spec, Path(out), workers, seconds).run()
    return _public(Finding, vars(found), path=Path(out).resolve())


def fuzz(backends: Names, out: PathLike, *, reduce: bool = True, **options: Any) -> Summary:
    """Runs or resumes the campaign in `out`. Raises BadInput where the command would exit 2.

    The keywords are the fields of `FuzzOptions`, and so the command's flags.
    """
    _require_positive(**{name: options.get(name) for name in POSITIVE})
    given = {name: value for name, value in options.items() if value is not None}
    given |= {name: convert(given[name]) for name, convert in _AS_FLAGS.items() if name in given}
    given.setdefault("no_reduce", not reduce)
    asked = FuzzOptions(backend=_listed(backends), out=Path(out), **given)
    plan, seeds = make_plan(asked, warnings.warn)
    ending = run_campaign(plan, seeds, Path(out), LocalExecutor(plan))
    if ending.was_stopped:
        raise KeyboardInterrupt
    for warning in ending.warnings:
        warnings.warn(warning, stacklevel=2)
    if ending.problem:
        raise BadInput(ending.problem)
    with Campaign(Path(out)) as campaign:
        listed = (f for f in campaign.read_causes() if f.is_open)
        found = [_public(Finding, vars(f), path=campaign.path_of(f)) for f in listed]
    status = ending.status
    return Summary(status.tests, dict(status.verdicts), status.rewrites, found, status.untriaged)


def _require_positive(**numbers: float | None) -> None:
    for name, number in numbers.items():
        if number is not None and not number > 0:
            raise BadInput(f"{name} must be above 0, not {number}")


def _case(case: CaseLike, inputs: Inputs | None) -> Program:
    if isinstance(case, onnx.ModelProto):
        return case_of(case, None if inputs is None else [inputs])
    program = case if isinstance(case, Program) else read_program(Path(case))
    if isinstance(program, Case) and (inputs is not None or program is case):
        return case_of(program, program.input_sets if inputs is None else [inputs])
    if inputs is not None:
        raise BadInput(f"a {program.format} program makes its own inputs; leave `inputs` out")
    return program


def _public(kind: Any, values: Mapping[str, Any], **more: object) -> Any:
    values = {**values, "verdict": str(values["verdict"]), **more}
    return kind(**{field.name: values[field.name] for field in fields(kind)})


def _listed(names: Names) -> list[str]:
    listed = [names] if isinstance(names, str | os.PathLike) else list(names)
    if not listed:
        raise BadInput("the list is empty; name at least one")
    return [os.fspath(name) for name in listed]


def _joined(names: Names | None) -> str | None:
    return None if names is None else ",".join(_listed(names))


# From what is natural in Python to what the command line gives.
_AS_FLAGS: dict[str, Callable[[Any], object]] = {
    **dict.fromkeys(("ops", "dtypes", "exclude_ops", "exclude_dtypes", "strategies"), _joined),
    "baseline": lambda names: names and _listed(names),
    "corpus": lambda paths: paths and list(map(Path, _listed(paths))),
    "focus": os.fspath,
    "known": Path,
    "diff": Path,
}
