"""Reading a model, and refusing one that is not valid ONNX."""

import re
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

import onnx
from google.protobuf.message import DecodeError
from onnx import external_data_helper

from tensorsmith.graphgen import limits
from tensorsmith.graphgen.disk import one_line, read_bytes, read_text
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.onnx.files.text import parse_text
from tensorsmith.graphgen.onnx.graph import all_nodes

SUFFIXES = (".onnx", ".onnxtxt")
_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*"|#.*')


def read_model(path: Path) -> onnx.ModelProto:
    """The model with its external weights, within the limits but not yet checked."""
    model = _parse_text(path) if path.suffix.lower() == ".onnxtxt" else _parse_binary(path)
    if not model.HasField("graph"):
        raise BadInput(f"{path} holds no graph: it is truncated, or not an ONNX model")
    graphs = list(_graphs(model.graph, 0))
    if max(depth for _, depth in graphs) > limits.NESTING:
        raise _too_deep(path)
    nodes = sum(len(graph.node) for graph, _ in graphs)
    if nodes > limits.NODES:
        raise BadInput(f"{path} has {nodes:,} nodes; the limit is {limits.NODES:,}")
    for dim in negative_sizes(model):
        dim.ClearField("dim_value")
    _load_external_weights(model, path, [t for graph, _ in graphs for t in graph.initializer])
    return model


def flaw(model: onnx.ModelProto) -> str | None:
    """Why the model is not valid ONNX, if it is not."""
    newest = onnx.defs.onnx_opset_version()
    for opset in model.opset_import:
        if opset.domain in ("", "ai.onnx") and opset.version > newest:
            return f"its opset is {opset.version}, and onnx {onnx.__version__} ends at {newest}"
    if not model.graph.output:
        return "its graph has no output"
    try:
        _check(model)
    except Exception as error:  # C++ exceptions arrive under many types
        return one_line(error)
    return None


def _check(model: onnx.ModelProto) -> None:
    try:
        _check_with_types(model)
    except ValueError:  # the check of types can trip over the untyped result of a vendor's operator
        if not any(node.domain for node in all_nodes(model.graph)):
            raise
        onnx.shape_inference.infer_shapes(model, strict_mode=True)


def _check_with_types(model: onnx.ModelProto) -> None:
    """As ONNX's checker does, except that an output need not have a shape: runtimes allow that."""
    types = (value.type for value in model.graph.output if value.type.HasField("tensor_type"))
    shapeless = [kind.tensor_type for kind in types if not kind.tensor_type.HasField("shape")]
    try:
        for kind in shapeless:
            kind.shape.SetInParent()
        onnx.checker.check_model(model, full_check=not shapeless)
    finally:
        for kind in shapeless:
            kind.ClearField("shape")
    if shapeless:
        onnx.shape_inference.infer_shapes(model, check_type=True, strict_mode=True)


def negative_sizes(model: onnx.ModelProto) -> list[onnx.TensorShapeProto.Dimension]:
    """Exporters write -1 for a size that is open, which ONNX's shape inference takes literally."""
    graphs = (graph for graph, _ in _graphs(model.graph, 0))
    values = (value for g in graphs for value in (*g.input, *g.output, *g.value_info))
    return [d for value in values for d in value.type.tensor_type.shape.dim if d.dim_value < 0]


def require_valid(model: onnx.ModelProto, path: object) -> None:
    if reason := flaw(model):
        raise BadInput(f"{path} is not a valid ONNX model: {reason}")
    for value in [*model.graph.input, *model.graph.output]:
        if (kind := value.type.WhichOneof("value")) in ("sparse_tensor_type", "opaque_type"):
            words = kind.removesuffix("_type").replace("_", " ")
            raise BadInput(f"{path}: {value.name!r} is of {words} type, which cannot be passed")


def _parse_binary(path: Path) -> onnx.ModelProto:
    data = read_bytes(path, limits.MODEL_BYTES)
    if not data:
        raise BadInput(f"{path} is empty")
    if data.startswith(b"version https://git-lfs"):
        raise BadInput(f"{path} is a Git LFS pointer; fetch the model with: git lfs pull")
    try:
        return onnx.ModelProto.FromString(data)
    except DecodeError:
        raise BadInput(
            f"{path} is truncated, nested too deeply, or not an ONNX model "
            "(one in the text syntax must be named .onnxtxt)"
        ) from None


def _parse_text(path: Path) -> onnx.ModelProto:
    text = read_text(path).replace("\N{NO-BREAK SPACE}", " ")
    if not text.strip():
        raise BadInput(f"{path} is empty")
    # The parser recurses, so it must not see what would overflow its stack.
    brackets = re.findall(r"[(){}]", _STRING_OR_COMMENT.sub("", text))
    if max(accumulate(1 if b in "({" else -1 for b in brackets), default=0) > 2 * limits.NESTING:
        raise _too_deep(path)
    try:
        return parse_text(text)
    except Exception as error:  # C++ exceptions arrive under many types
        raise BadInput(f"{path} is not in ONNX's text syntax: {one_line(error)}") from None


def _too_deep(path: Path) -> BadInput:
    return BadInput(f"{path} is nested too deeply; the limit is {limits.NESTING} sub-graphs")


def _graphs(graph: onnx.GraphProto, depth: int) -> Iterator[tuple[onnx.GraphProto, int]]:
    yield graph, depth
    for node in graph.node:
        for attribute in node.attribute:
            for inner in [attribute.g] if attribute.HasField("g") else attribute.graphs:
                yield from _graphs(inner, depth + 1)


def _load_external_weights(
    model: onnx.ModelProto, path: Path, weights: list[onnx.TensorProto]
) -> None:
    try:
        names = {
            external_data_helper.ExternalDataInfo(tensor).location
            for tensor in weights
            if external_data_helper.uses_external_data(tensor)
        }
        size = sum(file.stat().st_size for file in [path, *(path.parent / n for n in names)])
        limits.require_size(f"{path}, with its weights,", size, limits.MODEL_BYTES)
        for tensor in filter(external_data_helper.uses_external_data, weights):
            _load_if_linked(tensor, path)
        external_data_helper.load_external_data_for_model(model, str(path.parent))
    except (OSError, ValueError, onnx.checker.ValidationError) as error:
        raise BadInput(f"cannot load the external weights of {path}: {one_line(error)}") from None


def _load_if_linked(tensor: onnx.TensorProto, model_path: Path) -> None:
    """onnx follows no link. In Hugging Face's cache, both files are links into one folder."""
    (location,) = (entry for entry in tensor.external_data if entry.key == "location")
    file, folder = model_path.parent / location.value, model_path.resolve().parent
    if file.is_symlink() and file.resolve().parent == folder:
        location.value = file.resolve().name
        external_data_helper.load_external_data_for_tensor(tensor, str(folder))
        tensor.data_location = onnx.TensorProto.DEFAULT
        del tensor.external_data[:]
