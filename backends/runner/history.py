"""What a worker process has run, which may be what a later failure in it needs."""

from typing import NamedTuple

from tensorsmith.graphgen.program import Program

MOST_PROGRAMS, LARGEST_PROGRAM = 64, 1 << 16  # bytes, with its inputs


class History(NamedTuple):
    tests: int = 0
    seconds: float = 0.0
    programs: tuple[Program, ...] = ()  # the latest of those that are small

    def after(self, program: Program, size: int, seconds: float) -> "History":
        kept = (*self.programs, program) if size <= LARGEST_PROGRAM else self.programs
        return History(self.tests + 1, self.seconds + seconds, kept[-MOST_PROGRAMS:])
