"""One test of a suite, as a `[[test]]` table in its case's `expected.toml`."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError, with_config

from tensorsmith.backends.spec import Spec, read_spec
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.checks.performance import SpecAsText
from tensorsmith.execute.format import FORMATS, format_named
from tensorsmith.execute.serialisation import CHECK_KEYS, dump_check, load_check
from tensorsmith.execute.standard import Standard
from tensorsmith.execute.test import Check
from tensorsmith.graphgen.errors import BadInput, suggestion
from tensorsmith.oracles.timing import Bar
from tensorsmith.oracles.verdict import Kind

EXPECTED_OUTPUTS = "expected-outputs"
NotNegative = Annotated[float, Field(ge=0, strict=True, allow_inf_nan=False)]


@with_config(ConfigDict(arbitrary_types_allowed=True))
@dataclass(frozen=True)
class Record:
    """The table has the keys of its check, and these."""

    backend: SpecAsText
    check: Annotated[Check, Field(exclude=True)] = NUMERIC
    verdict: Kind = Kind.OK
    symptom: str = ""
    version: str = ""
    threshold: Annotated[NotNegative, Field(ge=1)] | None = None
    floor_ms: NotNegative | None = None
    # The user's own standard, as the flags of these names give it.
    expected: str = ""  # a file in the case's folder
    reference: SpecAsText | None = None
    rtol: NotNegative | None = None
    atol: NotNegative | None = None
    # A time that was stored, for a test that has no baseline.
    latency_ms: NotNegative | None = None
    max_ms: NotNegative | None = None
    yardstick_ms: NotNegative | None = None
    hardware: str = ""

    @property
    def bar(self) -> Bar:
        floor_s = Bar().floor_s if self.floor_ms is None else self.floor_ms / 1000
        return Bar(self.threshold or Bar().threshold, floor_s)

    @property
    def identity(self) -> tuple[object, ...]:
        """A case has one record for each of these; another build's replaces it."""
        spec, times_the_compile = self.backend, dump_check(self.check).get("compile_time")
        return spec.compiler, spec.on(Spec("")), self.check.equivalent, times_the_compile

    def by(self, standard: Standard | None) -> "Record":
        if standard is None:
            return self
        rtol, atol = standard.tolerance or (None, None)
        expected = EXPECTED_OUTPUTS + standard.file.suffix.lower() if standard.file else ""
        return replace(self, expected=expected, reference=standard.reference, rtol=rtol, atol=atol)

    def untimed(self, check: Check) -> "Record":
        """With only its standard, and this check."""
        kept = {name: getattr(self, name) for name in ("expected", "reference", "rtol", "atol")}
        return Record(self.backend, check, **kept)

    def standard(self, folder: Path) -> Standard | None:
        file = folder / self.expected if self.expected else None
        reference = str(self.reference) if self.reference else None
        return Standard.of(file, reference, self.rtol, self.atol)

    def on(self, build: Spec) -> "Record":
        return replace(
            self, backend=self.backend.on(build), check=self.check.on(self.backend, build)
        )

    def to_table(self, suite: Path) -> dict[str, Any]:
        own = _CODEC.dump_python(self, exclude_defaults=True)
        table = {"backend": "", "verdict": ""} | own | dump_check(self.check)
        table = {key: value for key, value in table.items() if key in KEYS}
        return _with_paths(table, lambda path: os.path.relpath(path, suite)) | {
            "verdict": str(self.verdict)
        }

    @staticmethod
    def from_table(table: Mapping[str, Any], suite: Path) -> "Record":
        values = known_keys(table, KEYS)
        if "backend" not in values:
            raise BadInput("it has no backend")
        equivalents = [name for each in FORMATS for name in format_named(each).equivalents]
        for key, choices in (("verdict", list(Kind)), ("equivalent", equivalents)):
            values |= {key: _choice(key, values[key], choices)} if key in values else {}
        values = _with_paths(values, lambda path: os.path.relpath(suite / path))
        try:
            return replace(_CODEC.validate_python(values), check=load_check(values))
        except ValidationError as error:
            first = error.errors()[0]
            should = first["msg"].replace("Input should", "must").replace("a valid ", "a ")
            raise BadInput(f"{first['loc'][0]} {should}, not {first['input']!r}") from None


_CODEC = TypeAdapter(Record)
KEYS = sorted({*(field.name for field in fields(Record)), *CHECK_KEYS} - {"check", "flaw"})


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


def _choice(key: str, value: object, choices: Sequence[str]) -> str:
    if not (same := [choice for choice in choices if choice.lower() == str(value).strip().lower()]):
        raise BadInput(f"{key} cannot be {value!r}. {suggestion(str(value), choices)}")
    return same[0]


def _with_paths(table: dict[str, Any], change: Callable[[str], str]) -> dict[str, Any]:
    """A relative path is stored as seen from the suite, so that it can be run from anywhere."""
    for key in table.keys() & {"backend", "baseline", "reference"}:
        if not isinstance(table[key], str):
            raise BadInput(f"{key} must be text in quotes, not {table[key]!r}")
        spec = read_spec(table[key])
        python, name = ((text or "").replace("\\", "/") for text in (spec.get("python"), spec.name))
        if "/" in python and not python.startswith(("/", "~")):
            spec = spec.with_key("python", change(python))
        is_relative = name.endswith(".py") and not name.startswith("/")
        table[key] = str(replace(spec, name=change(name)) if is_relative else spec)
    return table
