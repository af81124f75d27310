"""Whether a failure is the compiler's doing, or that of a signal, a pause or a spoilt worker."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from tensorsmith.backends.runner.history import History
from tensorsmith.backends.spec import Spec
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.checks.sequence import InSequence
from tensorsmith.execute.format import program_as_text
from tensorsmith.execute.symptom import gist, symptom
from tensorsmith.execute.test import Result
from tensorsmith.execute.trial import Trial
from tensorsmith.oracles.verdict import Kind

REPLAY_S = 20.0  # for one sequence
LEAST_REPEATS, MOST_REPEATS = 4, 2000
MOST_HALVINGS = 6


class Recurrence(NamedTuple):
    result: Result  # what counts
    is_flaky: bool = False


def recurrence(
    trial: Trial, failure: Result, is_known: Callable[[Result], object] = lambda _: False
) -> Recurrence:
    """Try a failure in a fresh worker, which replaces its own; and then as a sequence.

    If it recurs in neither, only a wrong answer counts, since nothing outside can cause one.
    `is_known` spares the replay of a sequence whose like has been reported.
    """
    if failure.check.is_timed:  # it has a second look of its own
        return Recurrence(failure)
    history = trial.history(failure.spec)
    again = failure.check.test(trial, failure.spec, fresh=True)
    if again.is_hit:
        # A failure of another kind may be the doing of a program that the worker ran before.
        counted = failure if again.verdict.kind is failure.verdict.kind else again
        return Recurrence(counted, is_flaky=symptom(again) != symptom(failure))
    if failure.check == NUMERIC and failure.program is trial.program:
        if is_known(presumed := replace(failure, check=InSequence(LEAST_REPEATS))):
            return Recurrence(presumed)
        if sequence := _as_a_sequence(trial, failure.spec, history, again):
            return Recurrence(sequence)
    if failure.verdict.kind is Kind.WRONG:
        return Recurrence(failure, is_flaky=True)
    note = f"a first {failure.verdict.kind} did not recur: {gist(failure.verdict.title)[:100]}"
    return Recurrence(replace(again, verdict=replace(again.verdict, note=note)))


def _as_a_sequence(trial: Trial, spec: Spec, history: History, passed: Result) -> Result | None:
    """The same program over and over makes the shortest repro, so that is tried first."""

    def failing(check: InSequence) -> Result | None:
        return result if (result := check.test(trial, spec)).verdict.kind.is_finding else None

    own_s = passed.outcome.compile_s + passed.outcome.run_s
    repeats = min(max(2 * history.tests, LEAST_REPEATS), MOST_REPEATS, REPLAY_S // (own_s + 1e-3))
    if repeats > 1 and (result := failing(InSequence(int(repeats)))):
        return result
    affordable = max(1, int(REPLAY_S * history.tests / (history.seconds + 1e-3)))
    programs = [each for each in history.programs if each is not trial.program][-affordable:]
    earlier = tuple(map(program_as_text, programs))
    if not (best := earlier and failing(InSequence(earlier=earlier))):
        return None
    for _ in range(MOST_HALVINGS):
        halves = (earlier[: len(earlier) // 2], earlier[len(earlier) // 2 :]) if earlier[1:] else ()
        shorter = next(((h, r) for h in halves if (r := failing(InSequence(earlier=h)))), None)
        if shorter is None:
            break
        earlier, best = shorter
    return best
