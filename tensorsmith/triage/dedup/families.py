"""One bug in code that several operators share, such as the padding of all three pools."""

import numpy as np

from tensorsmith.backends.outcome import Status
from tensorsmith.execute.test import Result
from tensorsmith.oracles.verdict import Aspect
from tensorsmith.triage.dedup.ids import operators
from tensorsmith.triage.reduce.reducer import reducer_for
from tensorsmith.triage.reduce.same_bug import SameBug
from tensorsmith.triage.tester import Tester

MOST_OPERATORS = 3  # in a longer pattern, each operator is there for a reason of its own


def family_of(
    result: Result, same_bug: SameBug, has_a_fix: bool, tester: Tester
) -> tuple[str, ...]:
    """The operators that show this bug in the place of one of the graph's, that one among them.

    Two kernels can each be wrong in their own way. So the same pass must fix both, or else
    they must give the very same wrong answer.
    """
    ops = operators(result.program)
    reducer = reducer_for(result.program, same_bug, tester)
    families = [(op, family) for op in ops if (family := reducer.family_of(op))]
    if result.outcome.status is Status.ERROR or result.check.is_comparative:
        return ()
    if len(ops) > MOST_OPERATORS or len(families) != 1:
        return ()
    ((own, family),) = families
    shown: dict[str, Result] = {}
    for op in (op for op in family if op != own and not tester.budget.is_spent):
        program = reducer.with_operator(own, op)
        other = same_bug.shown_by(program) if program else None
        if other and (has_a_fix or _gives_the_same(result, other)):
            shown[op] = other
    is_proved = any(has_a_fix or _is_no_coincidence(result, other) for other in shown.values())
    return tuple(op for op in family if op == own or op in shown) if is_proved else ()


def _gives_the_same(first: Result, second: Result) -> bool:
    evidence = first.verdict.evidence
    if evidence is None or evidence.output not in first.program.output_names:
        return False
    position = first.program.output_names.index(evidence.output)
    ours, its = (result.outcome.outputs[evidence.input_set][position] for result in (first, second))
    is_alike = (ours.shape, ours.dtype) == (its.shape, its.dtype)
    return is_alike and (evidence.aspect is not Aspect.VALUE or np.array_equal(ours, its))


def _is_no_coincidence(first: Result, second: Result) -> bool:
    """Where the right values are the same too, two like faults would give one wrong answer."""
    ours, its = first.verdict.evidence, second.verdict.evidence
    assert ours and its
    is_value = ours.aspect is Aspect.VALUE
    return not is_value or (ours.element, ours.expected) != (its.element, its.expected)
