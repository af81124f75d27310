"""A test: a program, a compiler's settings and a check."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from tensorsmith.backends.outcome import Outcome
from tensorsmith.backends.spec import Spec
from tensorsmith.execute.cases import read_program
from tensorsmith.graphgen.program import Program
from tensorsmith.oracles.verdict import Kind, Verdict

if TYPE_CHECKING:
    from tensorsmith.execute.trial import Trial


class Check(ABC):
    """What a test asks of a compiler. Each kind is a frozen dataclass, stored as its fields."""

    keys: ClassVar[tuple[str, ...]] = ()  # a stored check that has any of these is of this kind
    is_comparative: ClassVar[bool] = False  # so that its program alone does not show a failure
    is_timed: ClassVar[bool] = False
    needs_a_valid_program: ClassVar[bool] = True
    culprit: ClassVar[str] = ""  # of any failure, if the program has no part in it
    expectation: ClassVar[str] = "The results that the specification gives."  # for a bug report
    equivalent: str = ""  # how the program is also written, if it is

    @abstractmethod
    def run(self, trial: "Trial", spec: Spec, fresh: bool) -> "Result":
        """Only `Trial.test` calls this."""

    def confirmed(self, trial: "Trial", result: "Result") -> "Result":
        """The result after a second look, if one look can mislead."""
        return result

    def read(self, folder: Path) -> Program:
        return read_program(folder)

    def on(self, spec: Spec, build: Spec) -> "Check":
        """The check once its test has moved from `spec` to another build."""
        return self

    def other_specs(self) -> Sequence[Spec]:
        """The back ends that it needs besides the test's own."""
        return ()

    def on_another_compiler(self) -> "Check":
        return self

    def earlier_programs(self) -> Sequence[Program]:
        """Those that the worker runs first."""
        return ()

    def symptom(self) -> tuple[str, ...]:
        """Its part in telling one failure from another."""
        return ()

    def levels_to_try(self, lower: Sequence[str]) -> Sequence[str]:
        """Of the levels below a failing one, those at which the same failure would be a bug."""
        return lower

    def still_fails(self, smaller: "Result", first: "Result") -> bool:
        """Whether a smaller program with the same symptom shows it clearly enough."""
        return True

    def title(self, usual: str) -> str:
        """Of a finding."""
        return usual

    def subject(self) -> str:
        """What a bug report calls the program."""
        return "a valid model"

    def remark(self) -> str:
        """What a reader must know of it to understand a failure."""
        return ""

    def repro_values(self, result: "Result", script: Callable[[Spec], str]) -> dict[str, Any]:
        """Its part of a repro. `script` gives source that compiles for a second SPEC."""
        return {}


@dataclass(frozen=True, eq=False)
class Test:
    program: Program
    spec: Spec
    check: Check


@dataclass(frozen=True, eq=False)
class Result(Test):
    """A test, with what came of it."""

    outcome: Outcome
    verdict: Verdict
    translation_suspect: bool = False

    @property
    def is_hit(self) -> bool:
        """A finding, or something that is kept and listed apart."""
        kind = self.verdict.kind
        return kind.is_finding or kind is Kind.SPECIAL or self.translation_suspect
