"""Tests as JSON and TOML values, for a campaign's hits, for findings and for suites."""

import json
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from pydantic import ConfigDict, TypeAdapter

from tensorsmith.execute.checks.kinds import CHECKS
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.checks.performance import Performance
from tensorsmith.execute.format import format_named
from tensorsmith.execute.test import Check, Result
from tensorsmith.migrations.records import upgraded_hit

_ADAPTERS: dict[Any, TypeAdapter[Any]] = {kind: TypeAdapter(kind) for kind in CHECKS}
CHECK_KEYS = list(dict.fromkeys(field.name for kind in _ADAPTERS for field in fields(kind)))
_RESULTS = TypeAdapter(list[Result], config=ConfigDict(arbitrary_types_allowed=True))


def dump_check(check: Check) -> dict[str, Any]:
    """Its keys, less those that have their default and do not tell its kind."""
    if (adapter := _ADAPTERS.get(type(check))) is None:
        return {}
    marks = {key: True for key in check.keys if getattr(check, key) is True}
    return adapter.dump_python(check, exclude_defaults=True) | marks


def load_check(keys: Mapping[str, Any]) -> Check:
    """Raises pydantic's ValidationError."""
    for kind, adapter in _ADAPTERS.items():
        if any(map(keys.get, kind.keys)):
            return adapter.validate_python(keys)
    return NUMERIC


def released_keys(check: Check) -> dict[str, Any]:
    """A check as `--json` spells it."""
    if not isinstance(check, Performance):
        return {"equivalent": check.equivalent, "race": None}
    race = {"rival": check.baseline and str(check.baseline), **check.bar._asdict()}
    return {"equivalent": check.equivalent, "race": race}


def dump_result(result: Result) -> tuple[str, bytes, bytes]:
    """A failed test: all but its outputs as JSON, then its program and its inputs."""
    left_out: Any = {0: {"program": True, "check": True, "outcome": {"outputs", "files", "probes"}}}
    (stored,) = _RESULTS.dump_python([result], exclude=left_out, warnings=False)
    stored |= {"format": result.program.format, "check": dump_check(result.check)}
    return json.dumps(stored), *result.program.pack()


def load_result(text: str, program: bytes, inputs: bytes) -> Result:
    stored = upgraded_hit(json.loads(text))
    unpacked = format_named(stored["format"]).program.unpack(program, inputs)
    own = {"program": unpacked, "check": load_check(stored["check"])}
    return _RESULTS.validate_python([stored | own])[0]
