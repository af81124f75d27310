"""What compilers did with one program."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from tensorsmith.backends.compiler import PRECISIONS
from tensorsmith.backends.outcome import Outcome, Status
from tensorsmith.backends.runner.history import History
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.spec import Spec
from tensorsmith.execute.standard import Standard
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.program import Program


@dataclass(eq=False)
class Runs:
    """`peers` are the other back ends in use. Where there is no reference, they stand in for it."""

    program: Program
    workers: Workers
    peers: Sequence[Spec] = ()
    standard: Standard | None = None
    _outcomes: dict[Spec, Outcome] = field(default_factory=dict, init=False)
    _warm: dict[Outcome, Outcome] = field(default_factory=dict, init=False)  # by the cold one
    _histories: dict[Spec, History] = field(default_factory=dict, init=False)

    def outcome(self, spec: Spec, fresh: bool = False) -> Outcome:
        if fresh or spec not in self._outcomes:
            outcome = self.workers.run(self.program, spec, fresh)
            self._outcomes[spec] = outcome.sharing_with(self._outcomes.values())
            self._histories[spec] = self.workers.history(spec)
        return self._outcomes[spec]

    def warm_outcome(self, spec: Spec, cold: Outcome) -> Outcome:
        """Of compiling it again, from the caches that the first compile filled."""
        if cold not in self._warm:
            outcome = self.workers.run(self.program, spec, warm=True)
            self._warm[cold] = replace(outcome.sharing_with([cold]), is_warm=True)
        return self._warm[cold]

    def history(self, spec: Spec) -> History:
        """Of the worker that gave its outcome, up to that moment."""
        return self._histories.get(spec, History())

    def as_declared(self, spec: Spec) -> Spec:
        """With the `precision=` that the build says it computes floats in."""
        narrower = self.workers.describe(spec).computes_as
        precision = narrower.get("float32") or narrower.get("float64")
        return spec.with_default("precision", precision) if precision in PRECISIONS else spec

    def require_its_reference(self) -> None:
        reference = self.standard and self.standard.reference
        if reference and (outcome := self.outcome(reference)).status is not Status.RAN:
            reason = " ".join(outcome.message.split())[:300] or outcome.status
            raise BadInput(f"--reference {reference} does not run the model: {reason}")
