"""From what a compiler did with a program to a verdict, by that program's reference."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from tensorsmith.backends.outcome import Outcome
from tensorsmith.backends.spec import Spec
from tensorsmith.execute.runs import Runs
from tensorsmith.execute.standard import Standard
from tensorsmith.oracles.verdict import Kind, Verdict


@dataclass(frozen=True, eq=False)
class Judged:
    """An outcome with its verdict."""

    spec: Spec
    outcome: Outcome
    verdict: Verdict
    translation_suspect: bool = False

    @property
    def is_hit(self) -> bool:
        """A finding, or something that is kept and listed apart."""
        kind = self.verdict.kind
        return kind.is_finding or kind is Kind.SPECIAL or self.translation_suspect


J = TypeVar("J", bound=Judged)


class Judge(ABC):
    """Judges the outcomes of one program, by the user's standard if there is one."""

    def __init__(self, runs: Runs) -> None:
        self.runs = runs

    def admit(self, spec: Spec) -> None:
        """Raises BadInput, before anything is compiled, if this build finds the program invalid."""
        return

    @abstractmethod
    def verdict(self, outcome: Outcome, spec: Spec) -> Verdict:
        """Of an outcome with any status. Raises BadInput if the user's program is broken."""

    def reviewed(self, result: J) -> J:
        """The result, marked as doubtful if the fault may be ours."""
        return result

    def difference(self, own: Outcome, other: "Judge", theirs: Outcome, spec: Spec) -> Verdict:
        """An equivalent program's outcome, judged by this one's."""
        raise NotImplementedError

    def explaining_precisions(self, wrong: Judged) -> dict[str, float]:
        """Each `precision=` under which a wrong value would be right, with its roundoff."""
        return {}

    def narrowed_dtype(self, wrong: Judged) -> str:
        """A dtype whose being computed in half its width would explain a wrong value."""
        return ""

    def is_reference_suspect(self, wrong: Judged, others: Sequence[Judged]) -> bool:
        """Whether the other back ends agree with a wrong result, against the reference."""
        return False

    def standard_for_smaller(self, failure: Judged) -> Standard | None:
        """What judges the reducer's candidates, for which the user has no expected outputs."""
        return self.runs.standard
