"""`tensorsmith record`. The command has standard output to itself."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from tensorsmith import display
from tensorsmith.recorder import record
from tensorsmith.wording import counted

MOST_REASONS = 12


def run(command: Sequence[str], out: Path, most_bytes: int) -> int:
    result, say = record(command, out, most_bytes), partial(display.say, stderr=True)
    say(f"recorded {counted(len(result.kept), 'case')} in {out}")
    if result.known:
        say(f"{result.known:,} more had been recorded there before")
    if result.made_up:
        say(f"{result.made_up:,} came without inputs that fit, and got generated ones")
    reasons = result.not_kept.most_common()
    for reason, count in reasons[:MOST_REASONS]:
        say(f"not kept, {counted(count, 'time')}: {reason}")
    if rest := sum(count for _, count in reasons[MOST_REASONS:]):
        say(f"not kept, {counted(rest, 'time')}: for other reasons")
    if not (result.kept or result.known or reasons):
        display.warn("the command gave no program to a compiler in a Python that heeds PYTHONPATH")
    return result.status
