"""One bug in code that several operators share, such as the padding of all three pools."""

import numpy as np
import onnx

from tensorsmith.backends.outcome import Status
from tensorsmith.execute.trial import Result
from tensorsmith.formats.onnx.edits.editor import Draft, Impossible
from tensorsmith.formats.onnx.edits.recording import Recording
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.files.models import flaw
from tensorsmith.graphgen.onnx.graph import opsets_of
from tensorsmith.oracles.verdict import Aspect
from tensorsmith.triage.dedup.signature import operators
from tensorsmith.triage.lab import Lab
from tensorsmith.triage.reduce.same_bug import SameBug

# Operators that can take one another's place. The first that has a bug gives it its id.
FAMILIES = (
    ("AveragePool", "LpPool", "MaxPool"),
    ("GlobalAveragePool", "GlobalLpPool", "GlobalMaxPool"),
    (
        *("ReduceL1", "ReduceL2", "ReduceLogSum", "ReduceLogSumExp", "ReduceMax", "ReduceMean"),
        *("ReduceMin", "ReduceProd", "ReduceSumSquare", "ReduceSum"),
    ),
    ("ArgMax", "ArgMin"),
    ("CumSum", "CumProd"),
    ("Softmax", "LogSoftmax", "Hardmax"),
    ("Max", "Min", "Mean", "Sum"),
    ("Add", "Sub", "Mul", "Div"),
    ("Less", "LessOrEqual", "Greater", "GreaterOrEqual", "Equal"),
    ("And", "Or", "Xor"),
    ("BitwiseAnd", "BitwiseOr", "BitwiseXor"),
)
MOST_OPERATORS = 3  # in a longer pattern, each operator is there for a reason of its own


def kin_of(result: Result, same_bug: SameBug, has_a_cure: bool, lab: Lab) -> tuple[str, ...]:
    """The operators that show this bug in the place of one of the graph's, that one among them.

    Two kernels can each be wrong in their own way. So the same pass must cure both, or else
    they must give the very same wrong answer.
    """
    ops = operators(result.case)
    families = [(op, family) for op in ops for family in FAMILIES if op in family]
    if result.outcome.status is Status.ERROR or result.race or result.rewrite:
        return ()
    if len(ops) > MOST_OPERATORS or len(families) != 1:
        return ()
    ((own, family),) = families
    shown: dict[str, Result] = {}
    for op in (op for op in family if op != own and not lab.budget.is_spent):
        case = _with_operator(result.case, own, op)
        other = same_bug.shown_by(case) if case else None
        if other and (has_a_cure or _gives_the_same(result, other)):
            shown[op] = other
    is_proved = any(has_a_cure or _is_no_coincidence(result, other) for other in shown.values())
    return tuple(op for op in family if op == own or op in shown) if is_proved else ()


def _with_operator(case: Case, old: str, new: str) -> Case | None:
    draft = Draft(Recording(case))
    (node,) = (node for node in draft.nodes if node.op_type == old)
    try:
        schema = onnx.defs.get_schema(new, opsets_of(case.model)[""])
        node.op_type = new
        for name in node.attributes.keys() - schema.attributes.keys():
            del node.attributes[name]
        draft.results_change()
        changed = draft.finish()
    except (onnx.defs.SchemaError, Impossible):
        return None
    return None if flaw(changed.model) else changed


def _gives_the_same(first: Result, second: Result) -> bool:
    evidence = first.verdict.evidence
    if evidence is None or evidence.output not in first.case.output_names:
        return False
    position = first.case.output_names.index(evidence.output)
    ours, its = (result.outcome.outputs[evidence.input_set][position] for result in (first, second))
    is_alike = (ours.shape, ours.dtype) == (its.shape, its.dtype)
    return is_alike and (evidence.aspect is not Aspect.VALUE or np.array_equal(ours, its))


def _is_no_coincidence(first: Result, second: Result) -> bool:
    """Where the right values are the same too, two like faults would give one wrong answer."""
    ours, its = first.verdict.evidence, second.verdict.evidence
    assert ours and its
    is_value = ours.aspect is Aspect.VALUE
    return not is_value or (ours.element, ours.expected) != (its.element, its.expected)
