"""A case as text that people can read and git can compare, wherever text says just the same."""

import json
import math
import re
from copy import deepcopy
from typing import Any

import numpy as np
import onnx

from tensorsmith.graphgen.onnx.case import Case, Tensors
from tensorsmith.graphgen.onnx.dtypes import is_float

LONGEST_MODEL = 1 << 20  # bytes; past these, text helps nobody
MOST_ELEMENTS = 1 << 16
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
    if text := len(files["model.onnx"]) <= LONGEST_MODEL and model_as_text(case.model):
        del files["model.onnx"]
        files["model.onnxtxt"] = f"{text}\n".encode()
    arrays = [array for inputs in case.input_sets for array in inputs.values()]
    if sum(x.size for x in arrays) <= MOST_ELEMENTS and all(x.dtype.kind != "c" for x in arrays):
        files = {name: data for name, data in files.items() if not name.startswith("test_data")}
        for number, inputs in enumerate(case.input_sets):
            files[f"inputs_{number}.json" if number else "inputs.json"] = _as_json(inputs).encode()
    return files


def _as_json(inputs: Tensors) -> str:
    lines = []
    for name, x in inputs.items():
        tensor = {"dtype": x.dtype.name, "shape": x.shape, "data": list(map(_number, x.ravel()))}
        lines.append(f"  {json.dumps(name)}: {json.dumps(tensor)}")
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _number(element: np.generic) -> object:
    if not is_float(element.dtype):
        return element.item()
    if not math.isfinite(value := float(element)):
        return str(value)
    short = float(str(element))  # numpy prints the fewest digits that give the same number again
    return short if np.array(short).astype(element.dtype) == element else value


def model_as_text(model: onnx.ModelProto) -> str | None:
    """In ONNX's text syntax, if that says just what the model does; and briefly, if that does."""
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


def _canonical(model: onnx.ModelProto) -> bytes:
    """Without the choices of encoding that a parser is free to make."""
    _normalise(model := deepcopy(model))
    return model.SerializeToString()


def _normalise(message: Any) -> None:
    if isinstance(message, onnx.TensorProto):
        array = onnx.numpy_helper.to_array(message)
        # Compilers tell a tensor with no data from one whose `raw_data` is empty.
        has_no_data = not array.size and not message.HasField("raw_data")
        message.CopyFrom(onnx.numpy_helper.from_array(array, message.name))
        if has_no_data:
            message.ClearField("raw_data")
        return
    for field, value in message.ListFields():
        if field.message_type:
            for inner in value if field.is_repeated else [value]:
                _normalise(inner)
        elif value == "":
            message.ClearField(field.name)
