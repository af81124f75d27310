"""Follow shapes that a graph computes, so that they stay Python integers."""

from tensorsmith.backends.torch.translation.node import OnnxNode

KEEP_ELEMENTS = ("Identity", "Squeeze", "Unsqueeze", "Reshape", "Flatten")
ARITHMETIC = {"Add": "+", "Sub": "-", "Mul": "*"}
MAX_EXPRESSION = 200


def known_items(node: OnnxNode) -> list[str] | None:
    """Expressions for the elements of the node's result, if it only rearranges sizes."""
    op_type, attributes = node.op_type, node.attributes
    if op_type == "Shape":
        shape = node[0].shape
        if shape is None:
            return None
        sizes = [f"{node[0]}.shape[{axis}]" for axis in range(len(shape))]
        return sizes[attributes.get("start") : attributes.get("end")]
    if op_type == "Size":
        return [f"{node[0]}.numel()"]
    operands = [value.items for value in node.operands if value.items is not None]
    if not operands or len(operands) < len(node.operands):
        return None
    if op_type in KEEP_ELEMENTS:
        return operands[0]
    if node[0].known_dtype != "int64" or any(v.shape is None or v.shape[1:] for v in node.operands):
        return None
    if op_type == "Concat":
        return [item for items in operands for item in items]
    if op_type in ARITHMETIC and len(operands[0]) == len(operands[1]):
        items = [f"({a} {ARITHMETIC[op_type]} {b})" for a, b in zip(*operands, strict=True)]
        return items if sum(map(len, items)) < MAX_EXPRESSION else None
    arguments = [
        value.array.ravel().tolist() for value in node.operands[1:] if value.array is not None
    ]
    if len(arguments) < len(operands) - 1:
        return None
    if op_type == "Gather":
        return [operands[0][index] for index in arguments[0]]
    if op_type == "Slice" and len(arguments[0]) == 1 and node.optional(4) is None:
        return operands[0][arguments[0][0] : arguments[1][0]]
    return None
