"""The table of operators, gathered from the files that define them."""

from collections.abc import Iterable
from functools import cache

from tensorsmith.graphgen.modules import import_all
from tensorsmith.graphgen.onnx.accuracy import INLINED, Reach
from tensorsmith.graphgen.onnx.definition import DEFINED, Operator
from tensorsmith.graphgen.onnx.dtypes import is_float
from tensorsmith.graphgen.onnx.graph import Node
from tensorsmith.graphgen.onnx.schemas import NEWEST_OPSET, schema_of

_UNKNOWN = Operator("", None, None, INLINED)


@cache
def operators() -> dict[str, Operator]:
    import_all("tensorsmith.graphgen.onnx.operators")
    return dict(sorted(DEFINED.items()))


def generated_operators() -> list[str]:
    return [name for name, entry in operators().items() if entry.rule or entry.grow]


def fewest_nodes(op: str) -> int:
    """That a graph of this operator is sure to be made with."""
    return 4 if lookup(op).grow else 1


def domain_of(op: str) -> str:
    """Empty if the operator is of the standard domain."""
    return schema.domain if (schema := schema_of(op, NEWEST_OPSET)) else ""


def lookup(op: str) -> Operator:
    """The operator's definition, or one without a rule or a trait if it has none."""
    return operators().get(op, _UNKNOWN)


def family_of(op: str) -> tuple[str, ...]:
    """The operator and those that can take its place, in the order of their definitions.

    The first of them that shows a bug gives the finding its id.
    """
    family = lookup(op).family
    return tuple(name for name, entry in DEFINED.items() if family and entry.family == family)


def structural(node: Node) -> tuple[int, ...]:
    """The slots of the operands that say where or how many, rather than what."""
    schema, accuracy = node.schema, lookup(node.op).accuracy
    if accuracy.structural is not None:
        return accuracy.structural
    if accuracy.reach is Reach.ELEMENTWISE or schema is None:
        return ()
    dtypes = {slot: schema.allowed[schema.input_type(slot)] for slot in range(1, len(node.inputs))}
    return tuple(slot for slot in dtypes if not any(map(is_float, dtypes[slot])))


def structural_names(nodes: Iterable[Node]) -> set[str]:
    return {node.inputs[k] for node in nodes for k in structural(node) if k < len(node.inputs)}
