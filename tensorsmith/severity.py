"""How much a finding matters to the compiler's users, and why."""

from collections.abc import Iterator
from enum import StrEnum

from tensorsmith.backends.compiler import compiler_of
from tensorsmith.finding import Finding, Mark
from tensorsmith.oracles.verdict import Aspect, Kind

COMMON_DTYPES = {"float32", "float16", "bfloat16", "int64", "int32", "int8", "uint8", "bool"}
SLIGHT = 1e-3  # a relative error; ten times as much in 16 bits
DOUBTS = {
    Mark.FLAKY: "it did not recur",
    Mark.REFERENCE_SUSPECT: "the reference may be wrong",
    Mark.DISPUTED: "the specification is silent",
    Mark.INVALID_GRAPH: "the model is invalid",
}


class Severity(StrEnum):
    HIGH = "high"
    MEDIUM = "medium"
    LOW = "low"


def severity_of(finding: Finding) -> tuple[Severity, str]:
    for severity, reasons in ((Severity.LOW, _low), (Severity.MEDIUM, _medium)):
        if reason := next(reasons(finding), None):
            return severity, reason
    return Severity.HIGH, "a silent, gross error at default settings"


def _low(finding: Finding) -> Iterator[str]:
    if finding.is_apart:
        yield "it is not held against the compiler"
    yield from (words for mark, words in DOUBTS.items() if mark in finding.marks)
    if finding.compiler == "command":
        return
    options = compiler_of(finding.spec).options
    for key, value in finding.spec.keys:
        if (key in options.keys or key.startswith("option.")) and key not in options.everyday:
            yield f"it needs {key}={value}, which is off by default"
    if finding.verdict == Kind.ERROR and finding.culprit.startswith("importer"):
        yield "a gap in the importer"
    if _is_slight(finding):
        yield "the error is about as small as a rounding"


def _medium(finding: Finding) -> Iterator[str]:
    if finding.verdict != Kind.WRONG:
        yield "the results are right" if finding.verdict == Kind.SLOW else "it fails openly"
    if Mark.AWAITS_GPU in finding.marks:
        yield "it has not been seen on a GPU"
    if rare := sorted(set(finding.dtypes) - COMMON_DTYPES):
        yield f"it needs {rare[0]}"
    if " on empty " in finding.title:
        yield "it needs an empty tensor"
    if finding.evidence.get("aspect") == Aspect.DTYPE:
        yield "only the dtype is wrong"


def _is_slight(finding: Finding) -> bool:
    actual, expected = (finding.evidence.get(key) for key in ("actual", "expected"))
    if finding.evidence.get("aspect") != Aspect.VALUE or isinstance(expected, bool):
        return False
    if not (isinstance(actual, int | float) and isinstance(expected, int | float)):
        return False
    has_halves = not set(finding.dtypes).isdisjoint(["float16", "bfloat16"])
    return abs(actual - expected) < SLIGHT * (10 if has_halves else 1) * abs(expected)
