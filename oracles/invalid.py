"""The verdict on a graph that was made invalid on purpose."""

from tensorsmith.backends.outcome import Outcome, Status
from tensorsmith.oracles.verdict import Kind, Verdict


def judge_invalid(outcome: Outcome) -> Verdict:
    """Any orderly failure is a refusal. No compiler promises to notice, but none may die."""
    title = outcome.message.strip().partition("\n")[0]
    if outcome.status is Status.CRASH:
        return Verdict(Kind.CRASH, title)
    if outcome.status is Status.HANG:
        return Verdict(Kind.HANG, title)
    if outcome.status in (Status.REFUSED, Status.ERROR):
        return Verdict(Kind.OK, note=f"refused: {title}")
    return Verdict(Kind.UNDECIDED, "it accepted the invalid graph, whose result is undefined")
