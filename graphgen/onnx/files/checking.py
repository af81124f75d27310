"""Whether a model is valid ONNX, or near enough that runtimes load it."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import onnx

from tensorsmith.graphgen.disk import one_line
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.graph import all_graphs, all_nodes, is_premature, opsets_of
from tensorsmith.graphgen.onnx.quirks import EVIDENT, QUIRKS, REPORTED

FOREIGN = "tensorsmith.unchecked"  # a domain of which the checker knows nothing


def flaw(model: onnx.ModelProto, is_lenient: bool = False) -> str | None:
    """Why the model is not valid ONNX, if it is not. An output need not have a shape.

    With `is_lenient`, it may also have what `liberties` lists.
    """
    newest = onnx.defs.onnx_opset_version()
    for opset in model.opset_import:
        if opset.domain in ("", "ai.onnx") and opset.version > newest:
            return f"its opset is {opset.version}, and onnx {onnx.__version__} ends at {newest}"
    if not model.graph.output:
        return "its graph has no output"
    try:
        with _out_of_sight(model, _premature_nodes(model) if is_lenient else []):
            _check(model, is_lenient)
    except Exception as error:  # C++ exceptions arrive under many types
        return one_line(error)
    return None


def tidy(model: onnx.ModelProto, path: object) -> tuple[str, ...]:
    """Removes its quirks, in place, and names them. Raises BadInput if it is invalid even so."""
    quirks = [name for name, quirk in EVIDENT.items() if quirk.remove(model)]
    while reason := flaw(model, is_lenient=True):
        if not (name := next((n for n in REPORTED if n in reason and n not in quirks), None)):
            raise BadInput(f"{path} is not a valid ONNX model: {reason}")
        REPORTED[name].remove(model)
        quirks.append(name)
    for value in [*model.graph.input, *model.graph.output]:
        if (kind := value.type.WhichOneof("value")) in ("sparse_tensor_type", "opaque_type"):
            words = kind.removesuffix("_type").replace("_", " ")
            raise BadInput(f"{path}: {value.name!r} is of {words} type, which cannot be passed")
    return tuple(quirks)


def liberties(case: Case) -> list[str]:
    """What its file has that ONNX forbids and ONNX Runtime loads. A compiler may reject these."""
    quirks = [QUIRKS[name] for name in (case.original.quirks if case.original else ())]
    graph, opset = case.model.graph, opsets_of(case.model).get("")
    words = [quirk.words for quirk in quirks if not quirk.is_valid]
    words += [f"{node.op_type} at opset {opset}" for node in _premature_nodes(case.model)]
    words += ["an input without a shape" for value in graph.input if _lacks_a_shape(value)]
    words += ["an output without a type" for value in graph.output if not value.HasField("type")]
    return list(dict.fromkeys(words))


def _premature_nodes(model: onnx.ModelProto) -> list[onnx.NodeProto]:
    opset = opsets_of(model).get("", 1)
    return [n for n in all_nodes(model.graph) if not n.domain and is_premature(n.op_type, opset)]


@contextmanager
def _out_of_sight(model: onnx.ModelProto, nodes: list[onnx.NodeProto]) -> Iterator[None]:
    """The model changes in place, here and below, to spare a copy of its weights."""
    with ExitStack() as undo:
        if nodes:
            undo.callback(model.opset_import.remove, model.opset_import.add(domain=FOREIGN))
        for node in nodes:
            _set_for_now(node, "domain", undo).domain = FOREIGN
        yield


def _set_for_now(message: Any, field: str, undo: ExitStack) -> Any:
    """Puts an empty field back as it was, set or not."""
    if message.HasField(field):
        undo.callback(setattr, message, field, getattr(message, field))
    else:
        undo.callback(message.ClearField, field)
    return message


def _lacks_a_shape(value: onnx.ValueInfoProto) -> bool:
    return value.type.HasField("tensor_type") and not value.type.tensor_type.HasField("shape")


def _check(model: onnx.ModelProto, is_lenient: bool) -> None:
    try:
        _check_with_types(model, is_lenient)
    except ValueError:  # the check of types can trip over the untyped result of a vendor's operator
        if not any(node.domain for node in all_nodes(model.graph)):
            raise
        onnx.shape_inference.infer_shapes(model, strict_mode=True)


def _check_with_types(model: onnx.ModelProto, is_lenient: bool) -> None:
    graph = model.graph
    shapeless = list(filter(_lacks_a_shape, [*graph.output, *(graph.input if is_lenient else ())]))
    stated = (value for each in all_graphs(graph) for value in (*each.output, *each.value_info))
    untyped = [value for value in stated if not value.HasField("type")] if is_lenient else []
    with ExitStack() as undo:
        for value in shapeless:
            _set_for_now(value.type.tensor_type, "shape", undo).shape.SetInParent()
        for value in untyped:
            stand_in = onnx.helper.make_tensor_type_proto(onnx.TensorProto.FLOAT, [])
            _set_for_now(value, "type", undo).type.CopyFrom(stand_in)
        onnx.checker.check_model(model, full_check=not (shapeless or untyped))
    if shapeless or untyped:
        onnx.shape_inference.infer_shapes(model, check_type=True, strict_mode=True)
