"""From a failure on a compiler's screen, or with probes, to the same on the stock compiler."""

from dataclasses import replace

from tensorsmith.backends.compiler import compiler_of
from tensorsmith.execute.format import program_as_text
from tensorsmith.execute.symptom import symptom_in_words
from tensorsmith.execute.test import Result
from tensorsmith.triage.reduce.settings import same_with
from tensorsmith.triage.tester import Tester

PLAIN_TRIES = 3


class NotOnStock(Exception):
    """The stock compiler passes the test, so the failure is ours and no finding."""


def is_screened(result: Result) -> bool:
    return compiler_of(result.spec).options.stock(result.spec) != result.spec


def on_stock(result: Result, tester: Tester) -> Result:
    """In a process where no kernel of the screen has run."""
    return tester.repeat(
        result, spec=compiler_of(result.spec).options.stock(result.spec), fresh=True
    )


def on_the_screen(result: Result, tester: Tester) -> Result | None:
    """A failure of the stock compiler, if its screen shows it too and so can reduce it cheaply."""
    screened = compiler_of(result.spec).options.screened(result.spec)
    return same_with(screened, result, tester) if screened != result.spec else None


def confirmed(hit: Result, tester: Tester) -> Result:
    if not (stock := on_stock(hit, tester)).is_hit:
        raise NotOnStock(_in_words(hit, str(hit.spec)))
    return stock


def require_without_probes(result: Result, tester: Tester) -> None:
    """Native counters are part of the build, and cannot be taken out."""
    if result.outcome.probes:
        with tester.workers.without_probes(result.spec):
            plain = (replace(tester).repeat(result, fresh=True) for _ in range(PLAIN_TRIES))
            if not any(each.is_hit for each in plain):
                raise NotOnStock(_in_words(result, f"{result.spec} with probes"))


def _in_words(hit: Result, what: str) -> str:
    words = f"only {what} fails on {hit.program.in_words()}: {symptom_in_words(hit)}"
    return f"{words}\nthe program: {program_as_text(hit.program)}"
