"""From a failure on a compiler's screen to the same test on the stock compiler."""

from tensorsmith.backends.compiler import compiler_of
from tensorsmith.execute.format import program_as_text
from tensorsmith.execute.symptom import symptom_in_words
from tensorsmith.execute.test import Result
from tensorsmith.triage.reduce.settings import same_with
from tensorsmith.triage.tester import Tester


class OnlyOnTheScreen(Exception):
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
        program = hit.program.in_words(is_minimal=False)
        words = f"only {hit.spec} fails on {program}: {symptom_in_words(hit)}"
        raise OnlyOnTheScreen(f"{words}\nthe program: {program_as_text(hit.program)}")
    return stock
