"""One test of a suite, as a `[[test]]` table in its case's `expected.toml`."""

import math
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from tensorsmith.backends.spec import Spec, read_spec
from tensorsmith.backends.worker.driver import suggestion
from tensorsmith.execute.replay import Question
from tensorsmith.execute.timing import Race
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.onnx.derived.rewrites import REWRITE_NAMES
from tensorsmith.oracles.timing import Bar
from tensorsmith.oracles.verdict import Kind

NUMBERS = ("threshold", "floor_ms", "latency_ms", "max_ms", "yardstick_ms")
CHOICES: dict[str, Sequence[str]] = {"verdict": list(Kind), "equivalent": REWRITE_NAMES}


@dataclass(frozen=True)
class Record:
    backend: Spec
    verdict: Kind = Kind.OK
    symptom: str = ""
    version: str = ""
    equivalent: str = ""
    invalid: bool = False
    # Timed beside this, in the same run.
    baseline: Spec | None = None
    compile_time: bool = False
    threshold: float | None = None
    floor_ms: float | None = None
    # Or else against a time that was stored.
    latency_ms: float | None = None
    max_ms: float | None = None
    yardstick_ms: float | None = None
    hardware: str = ""

    @classmethod
    def of(cls, question: Question) -> "Record":
        race = question.race
        return cls(
            question.spec,
            equivalent=question.rewrite,
            invalid=question.is_invalid,
            baseline=race.rival if race else None,
            compile_time=bool(race and not race.rival),
            threshold=race.bar.threshold if race else None,
            floor_ms=round(1000 * race.bar.floor_s, 6) if race else None,
        )

    @property
    def bar(self) -> Bar:
        floor_s = Bar().floor_s if self.floor_ms is None else self.floor_ms / 1000
        return Bar(self.threshold or Bar().threshold, floor_s)

    @property
    def question(self) -> Question:
        race = Race(self.baseline, self.bar) if self.baseline or self.compile_time else None
        return Question(self.backend, self.equivalent, race, self.invalid)

    @property
    def identity(self) -> tuple[object, ...]:
        """A case has one record for each of these; another build's replaces it."""
        spec = self.backend
        return spec.compiler, spec.on(Spec("")), self.equivalent, self.compile_time

    def to_table(self, suite: Path) -> dict[str, Any]:
        table = {}
        for field in fields(self):
            value = getattr(self, field.name)
            if isinstance(value, Spec):
                value = str(_with_paths(value, lambda path: _from(suite, path)))
            if value != field.default or field.name == "verdict":
                table[field.name] = str(value) if isinstance(value, Kind) else value
        return table

    @classmethod
    def from_table(cls, table: Mapping[str, Any], suite: Path) -> "Record":
        values = known_keys(table, [field.name for field in fields(cls)])
        if "backend" not in values:
            raise BadInput("it has no backend")
        return cls(**{key: _value(key, value, suite) for key, value in values.items()})


def known_keys(table: Mapping[str, Any], known: list[str]) -> dict[str, Any]:
    """In any letter case."""
    values = {}
    for written, value in table.items():
        if (key := written.strip().lower().replace("-", "_")) not in known:
            raise BadInput(f"unknown key {written!r}. {suggestion(key, known)}")
        if key in values:
            raise BadInput(f"the key {key!r} is given twice")
        values[key] = value
    return values


def _value(key: str, value: object, suite: Path) -> Any:
    if key in NUMBERS:
        least = 1 if key == "threshold" else 0
        if (
            isinstance(value, bool)
            or not isinstance(value, int | float)
            or not least <= value < math.inf
        ):
            raise BadInput(f"{key} must be a number from {least} up, not {value!r}")
        return float(value)
    if key in ("invalid", "compile_time"):
        if not isinstance(value, bool):
            raise BadInput(f"{key} must be true or false, not {value!r}")
        return value
    if not isinstance(value, str):
        raise BadInput(f"{key} must be text in quotes, not {value!r}")
    if key in ("backend", "baseline"):
        return _with_paths(read_spec(value), lambda path: _to(suite, path))
    choices = CHOICES.get(key)
    if choices is None:
        return value
    if not (same := [choice for choice in choices if choice.lower() == value.strip().lower()]):
        raise BadInput(f"{key} cannot be {value!r}. {suggestion(value, choices)}")
    return same[0]


def _with_paths(spec: Spec, change: Callable[[str], str]) -> Spec:
    """A relative path is stored as seen from the suite, so that it can be run from anywhere."""
    python = (spec.get("python") or "").replace("\\", "/")
    if "/" in python and not python.startswith(("/", "~")):
        spec = spec.with_key("python", change(python))
    name = spec.name.replace("\\", "/")
    is_relative = name.endswith(".py") and not name.startswith("/")
    return Spec(change(name), spec.level, spec.keys) if is_relative else spec


def _from(suite: Path, path: str) -> str:
    return os.path.relpath(path, suite)


def _to(suite: Path, path: str) -> str:
    return os.path.relpath(suite / path)
