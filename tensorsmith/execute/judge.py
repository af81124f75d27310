"""From what a compiler did with a program to a verdict, by that program's reference."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING

from tensorsmith.backends.outcome import Outcome
from tensorsmith.backends.spec import Spec
from tensorsmith.execute.standard import Standard
from tensorsmith.execute.test import Result
from tensorsmith.oracles.verdict import Verdict

if TYPE_CHECKING:
    from tensorsmith.execute.trial import Trial


class Judge(ABC):
    """Judges the outcomes of one trial's program, by its `standard` if it has one."""

    def __init__(self, trial: "Trial") -> None:
        self.trial = trial

    @abstractmethod
    def verdict(self, outcome: Outcome, spec: Spec) -> Verdict:
        """Of an outcome with any status. Raises BadInput if the user's program is broken."""

    def reviewed(self, result: Result) -> Result:
        """The result, marked as doubtful if the fault may be ours."""
        return result

    def difference(self, own: Outcome, other: "Judge", theirs: Outcome, spec: Spec) -> Verdict:
        """An equivalent program's outcome, judged by this one's."""
        raise NotImplementedError

    def explaining_precisions(self, wrong: Result) -> dict[str, float]:
        """Each `precision=` under which a wrong value would be right, with its roundoff."""
        return {}

    def narrowed_dtype(self, wrong: Result) -> str:
        """A dtype whose being computed in half its width would explain a wrong value."""
        return ""

    def is_reference_suspect(self, wrong: Result, others: Sequence[Result]) -> bool:
        """Whether the other back ends agree with a wrong result, against the reference."""
        return False

    def standard_for_smaller(self, failure: Result) -> Standard | None:
        """What judges the reducer's candidates, for which the user has no expected outputs."""
        return self.trial.standard
