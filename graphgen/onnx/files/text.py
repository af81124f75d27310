"""A case as text that people can read and git can compare, wherever text says just the same."""

import json
import math
import re
from collections.abc import Iterator
from copy import deepcopy
from typing import Any

import numpy as np
import onnx

from tensorsmith.graphgen.containers import unpacked
from tensorsmith.graphgen.onnx.case import Case, Tensors
from tensorsmith.graphgen.onnx.dtypes import is_float

LONGEST_MODEL = 1 << 20  # bytes; past these, text helps nobody
MOST_ELEMENTS = 1 << 16
# The text syntax has no `raw_data`, which compilers read with other code than the typed fields.
RAW = "# Its tensors are stored as raw_data."
BRIEFER = (
    (r"\A<\n\s*(.*?),\n\s*(.*)\n>", r"<\1, \2>"),
    (r"(?<=\w): (?:ints|int|string) = (?!\[\])", " = "),
    (r" =  \{", " = {"),
    (r"(?<=\)) \n   <(.*)>\n\{", r"\n   <\1> {"),
    (r"(?m)^(   [\w, ]+ = \w+) (?=[<(])", r"\1"),
)


def text_files(case: Case) -> dict[str, bytes]:
    """`model.onnxtxt` and `inputs.json`; either falls back to ONNX's test layout."""
    files = case.files()
    are_raw = {tensor.HasField("raw_data") for _, tensor in numeric_tensors(case.model)}
    is_plain = len(files["model.onnx"]) <= LONGEST_MODEL and len(are_raw) < 2
    if text := is_plain and not case.path and model_as_text(case.as_written):
        del files["model.onnx"]
        files["model.onnxtxt"] = "".join([f"{RAW}\n" * any(are_raw), text, "\n"]).encode()
    arrays = [array for inputs in case.input_sets for array in inputs.values()]
    if sum(x.size for x in arrays) <= MOST_ELEMENTS and all(map(can_be_spelled, arrays)):
        files = {name: data for name, data in files.items() if not name.startswith("test_data")}
        for number, inputs in enumerate(case.input_sets):
            files[f"inputs_{number}.json" if number else "inputs.json"] = _as_json(inputs).encode()
    return files


def can_be_spelled(x: np.ndarray) -> bool:
    """Whether its numbers give its bits again. A NaN's payload is lost."""
    if not is_float(x.dtype):
        return x.dtype.kind != "c"
    with np.errstate(all="ignore"):
        wide = x.astype(np.float64)
        spelled = np.where(np.isnan(wide), np.copysign(np.nan, wide), wide)
        return spelled.astype(x.dtype).tobytes() == x.tobytes()


def _as_json(inputs: Tensors) -> str:
    lines = (f"  {json.dumps(n)}: {json.dumps(_entry(unpacked(x)))}" for n, x in inputs.items())
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _entry(value: Any) -> object:
    if value is None or isinstance(value, list):
        return value and list(map(_entry, value))
    x = np.array([*value.values()]) if isinstance(value, dict) else value
    form = {"keys": list(value)} if isinstance(value, dict) else {"shape": x.shape}
    if x.dtype.kind in "OU":
        return {"dtype": "string", **form, "data": list(map(str, x.ravel()))}
    return {"dtype": x.dtype.name, **form, "data": list(map(_number, x.ravel()))}


def _number(element: np.generic) -> object:
    if not is_float(element.dtype):
        return element.item()
    if not math.isfinite(value := float(element)):
        return "-nan" if math.isnan(value) and np.signbit(value) else str(value)
    short = float(str(element))  # numpy prints the fewest digits that give the same number again
    return short if np.array(short).astype(element.dtype) == element else value


def model_as_text(model: onnx.ModelProto) -> str | None:
    """In ONNX's text syntax, if that says all but which tensors are raw; briefly, if that does."""
    try:
        full = brief = onnx.printer.to_text(model).strip()
    except Exception:  # C++ exceptions arrive under many types
        return None
    for pattern, replacement in BRIEFER:
        brief = re.sub(pattern, replacement, brief)
    for text in (brief, full) if "\r" not in full and "\N{NO-BREAK SPACE}" not in full else ():
        try:
            parsed = onnx.parser.parse_model(text)
        except Exception:
            continue
        if _canonical(parsed) == _canonical(model):
            return text
    return None


def parse_text(text: str) -> onnx.ModelProto:
    """Raises what ONNX's parser does."""
    model = onnx.parser.parse_model(text)
    if RAW.lower() in map(str.lower, map(str.strip, text.splitlines())):
        for _, tensor in numeric_tensors(model):
            _make_raw(tensor)
    return model


def numeric_tensors(message: Any, path: str = "model") -> Iterator[tuple[str, onnx.TensorProto]]:
    """At any depth, each with the expression that reaches it."""
    if isinstance(message, onnx.TensorProto):
        yield from [(path, message)] * (message.data_type != onnx.TensorProto.STRING)
        return
    for field, value in message.ListFields():
        if field.message_type and not isinstance(message, onnx.ValueInfoProto):
            for at, inner in enumerate(value if field.is_repeated else [value]):
                yield from numeric_tensors(
                    inner, f"{path}.{field.name}" + f"[{at}]" * field.is_repeated
                )


def _make_raw(tensor: onnx.TensorProto) -> None:
    tensor.CopyFrom(onnx.numpy_helper.from_array(onnx.numpy_helper.to_array(tensor), tensor.name))


def _canonical(model: onnx.ModelProto) -> bytes:
    """Without the choices of encoding that a parser is free to make."""
    _normalise(model := deepcopy(model))
    return model.SerializeToString()


def _normalise(message: Any) -> None:
    if isinstance(message, onnx.TensorProto):
        _make_raw(message)
        return
    for field, value in message.ListFields():
        if field.message_type:
            for inner in value if field.is_repeated else [value]:
                _normalise(inner)
        elif value == "":
            message.ClearField(field.name)
