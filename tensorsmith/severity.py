"""How much a finding matters to the compiler's users, and why."""

from collections.abc import Iterator
from enum import StrEnum

from tensorsmith.backends.compiler import compiler_of
from tensorsmith.finding import Finding, Mark
from tensorsmith.harm import COMMON_DTYPES, Condition, Harm, harm_of
from tensorsmith.oracles.verdict import Kind


class Severity(StrEnum):
    HIGH = "high"
    MEDIUM = "medium"
    LOW = "low"

    @property
    def rank(self) -> int:
        """The gravest has 0."""
        return list(Severity).index(self)


DOUBTS = {
    Mark.FLAKY: "it did not recur",
    Mark.REFERENCE_SUSPECT: "the reference may be wrong",
    Mark.DISPUTED: "the specification is silent",
    Mark.INVALID_GRAPH: "the model is invalid",
}
HARMS = {
    Harm.CORRUPTION: (Severity.HIGH, "it corrupts memory"),
    Harm.WRONG: (Severity.HIGH, "a silent, gross error"),
    Harm.FAILURE: (Severity.MEDIUM, "it fails openly"),
    Harm.DTYPE: (Severity.MEDIUM, "only the dtype is wrong"),
    Harm.SLOWDOWN: (Severity.MEDIUM, "the results are right"),
    Harm.ROUNDING: (Severity.LOW, "the error is about as small as a rounding"),
}
WHERE = {
    Condition.DEFAULTS: "at default settings",
    Condition.SIZES: "at ordinary sizes",
    Condition.DTYPES: "on common dtypes",
    Condition.ORIGINAL: "in the original case",
}


def severity_of(finding: Finding) -> tuple[Severity, str]:
    """That of the worst that it did, less a step for each thing that keeps it from most users."""
    if doubt := next(discounts(finding), None):
        return Severity.LOW, doubt
    harm, where = _worst(finding)
    severity, words = HARMS[harm]
    limits = list(filter(None, [_needed_settings(finding), corner_of(finding)]))
    if severity is Severity.LOW or not limits:
        return severity, f"{words} {where}".strip()
    steps = list(Severity)
    return steps[min(steps.index(severity) + len(limits), len(steps) - 1)], ", and ".join(limits)


def discounts(finding: Finding) -> Iterator[str]:
    """The reasons why it is low, whatever it does."""
    if finding.is_apart:
        yield "it is not held against the compiler"
    yield from (words for mark, words in DOUBTS.items() if mark in finding.marks)
    if finding.compiler == "command":
        return
    options = compiler_of(finding.spec).options
    shows_by_default = _retested(finding, Condition.DEFAULTS) not in (None, Harm.NONE)
    for key, value in () if shows_by_default else finding.spec.keys:
        if (key in options.keys or key.startswith("option.")) and key not in options.everyday:
            yield f"it needs {key}={value}, which is off by default"
    if finding.verdict == Kind.ERROR and finding.culprit.startswith("importer"):
        yield "a gap in the importer"


def corner_of(finding: Finding) -> str:
    """Why a real model is unlikely to meet it, if there is a reason."""
    if finding.corners:
        return f"it needs {finding.corners[0]}"
    rare, harm = sorted(set(finding.dtypes) - COMMON_DTYPES), _retested(finding, Condition.DTYPES)
    if rare and harm in (None, Harm.NONE):
        return f"it needs {rare[0]}" if harm else f"it has been seen only with {rare[0]}"
    return "it passes at ordinary sizes" if _retested(finding, Condition.SIZES) is Harm.NONE else ""


def _needed_settings(finding: Finding) -> str:
    if Mark.AWAITS_GPU in finding.marks:
        return "it has not been seen on a GPU"
    passes = _retested(finding, Condition.DEFAULTS) is Harm.NONE
    return "it passes at default settings" if passes else ""


def _worst(finding: Finding) -> tuple[Harm, str]:
    """With the condition in which it did that, if this is worth saying."""
    message = finding.outcome.get("message", "")
    own = harm_of(finding.verdict, finding.evidence, message, finding.dtypes)
    worst = max(finding.retests, key=lambda retest: retest.harm.rank, default=None)
    if worst and worst.harm.rank > own.rank:
        return worst.harm, WHERE[worst.condition]
    is_usual = own is Harm.WRONG and _retested(finding, Condition.DEFAULTS) in (own, None)
    return own, WHERE[Condition.DEFAULTS] if is_usual else ""


def _retested(finding: Finding, condition: Condition) -> Harm | None:
    return next((each.harm for each in finding.retests if each.condition == condition), None)
