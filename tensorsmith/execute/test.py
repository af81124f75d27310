"""A test: a program, a compiler's settings and a check."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self

from tensorsmith.backends.compiler import compiler_of
from tensorsmith.backends.spec import Spec
from tensorsmith.execute.cases import read_program
from tensorsmith.execute.judge import Judged
from tensorsmith.execute.trial import Trial
from tensorsmith.graphgen.program import Program
from tensorsmith.oracles.timing import Bar
from tensorsmith.oracles.verdict import Kind


class Occasion(NamedTuple):
    """Where a campaign stands when a program has passed."""

    number: int  # of the program
    baseline: Spec | None = None
    timing: Bar | None = None  # if it hunts for slowdowns, and for nothing else
    on_timed: Callable[[], None] = lambda: None


class Check(ABC):
    """What a test asks of a compiler. Each kind is a frozen dataclass, stored as its fields."""

    keys: ClassVar[tuple[str, ...]] = ()  # a stored check that has any of these is of this kind
    is_comparative: ClassVar[bool] = False  # so that its program alone does not show a failure
    is_timed: ClassVar[bool] = False
    needs_a_valid_program: ClassVar[bool] = True
    culprit: ClassVar[str] = ""  # of any failure, if the program has no part in it
    is_reducible: ClassVar[bool] = True  # whether edits of the program tell what a failure needs
    expectation: ClassVar[str] = ""  # for a bug report, unless that is a right result
    equivalent: str = ""  # how the program is also written, if it is

    @classmethod
    def proposed(cls, trial: Trial, passed: "Result", occasion: Occasion) -> Iterator[Self]:
        """The checks of this kind that a campaign should run on a program that has passed."""
        return iter(())

    @abstractmethod
    def run(self, trial: Trial, spec: Spec, fresh: bool) -> "Result":
        """Only `test` calls this."""

    def test(self, trial: Trial, spec: Spec, fresh: bool = False, warm: bool = True) -> "Result":
        """The one way from a test to its verdict. With `warm`, it may be repeated from caches."""
        trial.judge.admit(spec)
        result = self.run(trial, trial.as_declared(spec), fresh)
        if warm and result.outcome.is_cached and not result.is_hit:
            result = self.with_warm_caches(trial, result)
        safe = compiler_of(spec).options.with_run_time_checks(result.spec)
        if safe == result.spec or not result.is_hit:
            return result
        # Unchecked kernels may have written anywhere, so their process is not used again.
        return self.run(trial, safe, fresh or result.outcome.stage not in ("import", "compile"))

    def with_warm_caches(self, trial: Trial, cold: "Result") -> "Result":
        return cold

    def confirmed(
        self, trial: Trial, result: "Result", is_known: Callable[["Result"], object] | None = None
    ) -> "Result":
        """The result after a second look, if one look can mislead and the failure is new."""
        return result

    def replay(self, trial: Trial, spec: Spec) -> "Result":
        """A stored test, with the second look that it may need."""
        return self.confirmed(trial, self.test(trial, spec))

    def search(self, trial: Trial, spec: Spec) -> "Result":
        """The first of the compiler's fixed attempts that fails, or else the first it accepts."""
        if self.is_comparative:
            return self.replay(trial, spec)
        results, options = [], compiler_of(spec).options
        for each in dict.fromkeys(
            options.attempts(spec, trial.workers.describe(spec), trial.program)
        ):
            results.append(self.test(trial, each))
            if results[-1].verdict.kind.is_finding:
                return results[-1]
        return min(results, key=lambda result: result.verdict.kind is Kind.UNSUPPORTED)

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
class Result(Judged, Test):
    """A test, with what came of it."""
