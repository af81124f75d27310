"""ONNX defines some operators in terms of others. Those bodies are patterns too."""

from tensorsmith.graphgen.errors import Unevaluable
from tensorsmith.graphgen.onnx.building.composer import Composer, Expression
from tensorsmith.graphgen.onnx.context import Reject
from tensorsmith.graphgen.onnx.patterns import pattern
from tensorsmith.graphgen.onnx.reference.functions import expand
from tensorsmith.graphgen.onnx.values import Value

LONGEST_BODY = 32


@pattern(weight=1.5)
def function_body(g: Composer, x: Expression) -> Expression:
    """The operator stays beside its body, so both are compiled."""
    defined = [entry.name for entry, schema in g.builder.menu[0] if schema.has_body]
    g.random(g.choice(*defined), x)
    node, known = g.builder.draft.nodes[-1], g.builder.draft.values
    operands = [known.get(name) for name in node.inputs]
    try:
        body = expand(node, [(y.dtype, y.array.shape) if y else None for y in operands])
    except Unevaluable:
        raise Reject from None
    g.require(len(body.nodes) <= LONGEST_BODY and not any(step.bodies for step in body.nodes))
    values: dict[str, Value] = dict(zip(body.inputs, filter(None, operands), strict=True))
    values |= {name: g.constant(array, array.dtype).value for name, array in body.constants.items()}
    for step in body.nodes:
        wanted = [bool(name) for name in step.outputs]
        results = g.add(
            step.op, [values.get(name) for name in step.inputs], step.attributes, wanted
        )
        values.update(zip(filter(None, step.outputs), results, strict=True))
    return Expression(g, values[body.outputs[0]])
