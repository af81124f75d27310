"""One program with its judge: what the checks of that program share."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from tensorsmith.execute.format import format_of
from tensorsmith.execute.judge import Judge
from tensorsmith.execute.runs import Runs
from tensorsmith.graphgen.program import Program


@dataclass(eq=False)
class Trial(Runs):
    _equivalents: "dict[str, Trial | None]" = field(default_factory=dict, init=False)

    @cached_property
    def judge(self) -> Judge:
        return format_of(self.program).judge(self)

    def of(self, program: Program) -> "Trial":
        """Another program, on the same terms."""
        return replace(self, program=program)

    def equivalent(self, name: str) -> "Trial | None":
        """The program written in another way, if that way applies to it."""
        if name not in self._equivalents:
            way = format_of(self.program).equivalents.get(name)
            program = way.write(self.program) if way else None
            self._equivalents[name] = self.of(program) if program else None
        return self._equivalents[name]
