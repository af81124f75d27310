"""Reading a model's file, with its external weights."""

import re
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path, PurePosixPath

import onnx
from google.protobuf.message import DecodeError
from onnx import external_data_helper

from tensorsmith.graphgen import limits
from tensorsmith.graphgen.disk import one_line, read_bytes, read_text
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.onnx.case import KEPT_BYTES, Case
from tensorsmith.graphgen.onnx.files.checking import tidy
from tensorsmith.graphgen.onnx.files.text import parse_text
from tensorsmith.graphgen.onnx.original import Original, external_tensors, mark_inline

SUFFIXES = (".onnx", ".onnxtxt")
_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*"|#.*')


def read_file(path: Path, is_checked: bool = True) -> Case:
    """A case without inputs. Unless it `is_checked`, it is only within the limits."""
    is_text = path.suffix.lower() == ".onnxtxt"
    data = _parse_text(path).SerializeToString() if is_text else _read_binary(path)
    model = _parse_binary(data, path)
    if not model.HasField("graph"):
        raise BadInput(f"{path} holds no graph: it is truncated, or not an ONNX model")
    graphs = list(_graphs(model.graph, 0))
    if max(depth for _, depth in graphs) > limits.NESTING:
        raise _too_deep(path)
    nodes = sum(len(graph.node) for graph, _ in graphs)
    if nodes > limits.NODES:
        raise BadInput(f"{path} has {nodes:,} nodes; the limit is {limits.NODES:,}")
    weights = _load_external_weights(model, path)
    if is_large := len(data) > KEPT_BYTES and not is_text:
        data = b""  # it is read again if need be, so that the checker's copies have its memory
    quirks = tidy(model, path) if is_checked else ()
    if not (quirks or weights) and (is_large or data == model.SerializeToString()):
        return Case(model, ())
    file = None if is_text else path.absolute()
    return Case(model, (), original=Original(data or _read_binary(path), quirks, weights, file))


def _read_binary(path: Path) -> bytes:
    data = read_bytes(path, limits.MODEL_BYTES)
    if not data:
        raise BadInput(f"{path} is empty")
    if data.startswith(b"version https://git-lfs"):
        raise BadInput(f"{path} is a Git LFS pointer; fetch the model with: git lfs pull")
    return data


def _parse_binary(data: bytes, path: Path) -> onnx.ModelProto:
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


def _load_external_weights(model: onnx.ModelProto, path: Path) -> dict[str, Path]:
    """Puts them into the model, and gives their files."""
    try:
        tensors = external_tensors(model).values()
        names = {external_data_helper.ExternalDataInfo(tensor).location for tensor in tensors}
        for name in sorted(names):  # a copy of the case is written under these names
            if PurePosixPath(name).is_absolute() or ".." in PurePosixPath(name).parts:
                raise ValueError(f"{name} is not a path inside the model's folder")
        files = {name: path.absolute().parent / name for name in sorted(names)}
        size = sum(file.stat().st_size for file in [path, *files.values()])
        limits.require_size(f"{path}, with its weights,", size, limits.MODEL_BYTES)
        for tensor in tensors:
            _load(tensor, path)
    except (OSError, ValueError, onnx.checker.ValidationError) as error:
        raise BadInput(f"cannot load the external weights of {path}: {one_line(error)}") from None
    return files


def _load(tensor: onnx.TensorProto, model_path: Path) -> None:
    """onnx follows no link. In Hugging Face's cache, both files are links into one folder."""
    (location,) = (entry for entry in tensor.external_data if entry.key == "location")
    file, folder = model_path.parent / location.value, model_path.parent
    if file.is_symlink() and file.resolve().parent == model_path.resolve().parent:
        location.value, folder = file.resolve().name, file.resolve().parent
    external_data_helper.load_external_data_for_tensor(tensor, str(folder))
    mark_inline(tensor)
