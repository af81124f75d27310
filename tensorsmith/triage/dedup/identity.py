"""All the ids by which a new failure may be a known finding."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from tensorsmith.backends.compiler import compiler_of
from tensorsmith.backends.outcome import Status
from tensorsmith.cause import FEW_OPERATORS
from tensorsmith.execute.test import Result
from tensorsmith.finding import Finding
from tensorsmith.oracles.verdict import Kind
from tensorsmith.triage.dedup.ids import (
    core_operators,
    digest,
    ids_by_message,
    ids_in_family,
    is_aliasing,
    operators,
    unreduced_id,
)
from tensorsmith.triage.trigger import Trigger


@dataclass(frozen=True)
class Identity:
    own: Sequence[str]  # its id comes first. A finding that has any of these is the same bug
    weaker: Sequence[str] = ()  # so is one whose id is among these, since it needs less

    @property
    def aliases(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*self.own[1:], *self.weaker]))

    def with_message_of(self, result: Result) -> "Identity":
        return Identity([*self.own, *ids_by_message(result)[:1]], self.weaker)

    def with_dtype(self, result: Result, narrowed: str) -> "Identity":
        """Operators that all go wrong by computing one dtype too narrowly share a cause."""
        shared = [digest(result.spec.compiler, "narrowed", narrowed)] if narrowed else []
        return Identity([*self.own, *shared], self.weaker)

    def names(self, finding: Finding) -> bool:
        return finding.id in self.weaker or not {finding.id, *finding.aliases}.isdisjoint(self.own)


def unreduced_identity(result: Result, operator: str) -> Identity:
    return Identity([unreduced_id(result, operator), *ids_by_message(result)])


def identity_of(
    result: Result, culprit: str, fixed_by: Sequence[str], family: Sequence[str], trigger: Trigger
) -> Identity:
    """Of a program with the fewest nodes. A wrong result goes by its trigger, if it has one.

    Any failure is the same bug as another that the same pass and the same edits fix.
    """
    ops = operators(result.program)
    own = ids_in_family(result, culprit, fixed_by, ops, family)
    own += ids_by_message(result)[1:] if not fixed_by else []
    own += _by_known_cause(result, fixed_by)
    if result.check.is_comparative or is_aliasing(result, fixed_by):
        return Identity(own)
    core, edits = core_operators(result.program, ops, fixed_by), trigger.edits
    if not (edits or (fixed_by and len(core) <= FEW_OPERATORS)):
        return Identity(own)

    def causes(chosen: Sequence[tuple[str, str]]) -> list[str]:
        passes = map(compiler_of(result.spec).pass_family, fixed_by)
        start = (result.spec.compiler, "trigger", *passes, *[Kind.SPECIAL] * is_special)
        return [
            digest(
                *start,
                *sorted({member if op in family else op for op in core}),
                *sorted(
                    words.replace("{}", member if op in family else op) for op, words in chosen
                ),
            )
            for member in family or [""]
        ]

    is_special = not result.verdict.kind.is_finding
    subsets = (some for count in range(1, len(edits)) for some in combinations(edits, count))
    weaker = [id_ for some in subsets for id_ in causes(some)]
    if edits and result.outcome.status is Status.RAN:
        return Identity([*causes(edits), *_by_known_cause(result, fixed_by)], weaker)
    return Identity([*own, *causes(edits)], weaker)


def _by_known_cause(result: Result, fixed_by: Sequence[str]) -> list[str]:
    cause = compiler_of(result.spec).known_cause(result.program, result.outcome, fixed_by)
    return [digest(result.spec.compiler, "cause", cause)] if cause else []
