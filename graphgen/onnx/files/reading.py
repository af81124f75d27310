"""Reading a CASE: a model file, a folder in ONNX's test layout, or a text folder."""

import re
from collections.abc import Mapping, Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np
import onnx

from tensorsmith.graphgen.containers import packed
from tensorsmith.graphgen.disk import child, one_line
from tensorsmith.graphgen.errors import BadInput, Unrunnable
from tensorsmith.graphgen.onnx.case import Case, Tensors
from tensorsmith.graphgen.onnx.conformance.survey import survey
from tensorsmith.graphgen.onnx.dtypes import from_code, is_float
from tensorsmith.graphgen.onnx.feeds import make_inputs
from tensorsmith.graphgen.onnx.files import signature
from tensorsmith.graphgen.onnx.files.checking import tidy
from tensorsmith.graphgen.onnx.files.models import read_file
from tensorsmith.graphgen.onnx.files.signature import Shapes
from tensorsmith.graphgen.onnx.files.tensors import read_proto, read_tensors
from tensorsmith.graphgen.onnx.graph import all_nodes, declared_shape, read_model
from tensorsmith.graphgen.onnx.original import Original

VALUES_AS_SIZES = {"Cast", "Resize", "Upsample", "Range", "OneHot", "NonZero", "Compress", "If"}


def read_case(path: Path, inputs: Path | None = None, shapes: Shapes | None = None) -> Case:
    """A valid model with inputs that it can run on; anything else is `BadInput`.

    `inputs` or `shapes` replace a folder's own inputs. Stored outputs are never read.
    """
    model = (case := read_file(_model_path(path))).model
    if inputs and shapes:
        raise BadInput("--inputs already sets the shapes; leave --shape out")
    if inputs:
        given = {inputs: read_tensors(inputs)}
    else:
        given = _stored_inputs(path, model) if path.is_dir() and not shapes else {}
    return _with_inputs(case, given, shapes or {}, path)


def case_of(model: onnx.ModelProto | Case, input_sets: Sequence[Tensors] | None) -> Case:
    """As `read_case`, for a model and inputs in memory."""
    case = model if isinstance(model, Case) else Case(model, ())
    if not case.original and (quirks := tidy(copy := deepcopy(case.model), "the model")):
        case = Case(copy, (), original=Original(case.serialized, quirks))
    given = {
        f"input set {number}": {name: _own_copy(x) for name, x in inputs.items()}
        for number, inputs in enumerate(input_sets or ())
    }
    return _with_inputs(case, given, {}, "the model")


def _own_copy(value: Any) -> np.ndarray:
    array = packed(value)
    return array.astype(object if array.dtype.kind == "U" else array.dtype, order="C")


def _with_inputs(case: Case, given: Mapping[Any, Tensors], shapes: Shapes, path: object) -> Case:
    model = case.model
    for source, tensors in given.items():
        signature.require_fitting_inputs(model, tensors, source)
        if failure := survey(read_model(model), tensors).failure:
            if isinstance(failure.error, BadInput):
                raise failure.error
            reason = _with_its_name(failure.error, model)
            raise BadInput(f"the model cannot run on the inputs in {source}: {reason}")
    return case.on(tuple(given.values()) or _made_up_inputs(model, shapes, path))


def read_broken_case(path: Path) -> Case:
    """A folder whose model is invalid on purpose, as it stands."""
    case = read_file(_model_path(path), is_checked=False)
    if not path.is_dir() or not (given := _stored_inputs(path, case.model)):
        raise BadInput(f"{path}: an invalid model must come in a folder with its inputs")
    return case.on(tuple(given.values()))


def has_inputs(path: Path) -> bool:
    """Whether the CASE brings its own inputs."""
    patterns = (r"test_data_set_(\d+)", r"inputs\.(?:json|npz)")
    names = [entry.name.lower() for entry in path.iterdir()] if path.is_dir() else []
    return any(re.fullmatch(pattern, name) for pattern in patterns for name in names)


def _model_path(path: Path) -> Path:
    if not path.is_dir():
        return path
    return child(path, "model.onnx") or child(path, "model.onnxtxt") or path / "model.onnx"


def _stored_inputs(folder: Path, model: onnx.ModelProto) -> dict[Path, Tensors]:
    if data_sets := _numbered(folder, r"test_data_set_(\d+)"):
        types = signature.fed_types(model)
        return {data_set: _read_data_set(data_set, types) for data_set in data_sets}
    file = child(folder, "inputs.json") or child(folder, "inputs.npz")
    files = [file, *_numbered(folder, r"inputs_(\d+)\.json")] if file else []
    return {file: read_tensors(file) for file in files}


def _read_data_set(folder: Path, types: Mapping[str, onnx.TypeProto]) -> Tensors:
    paths, names = _numbered(folder, r"input_(\d+)\.pb"), list(types)
    if len(paths) != len(names):
        raise BadInput(f"{folder} holds {len(paths)} inputs, but the model takes {len(names)}")
    stored = list(map(read_proto, paths, types.values()))
    if {name for name, _ in stored} == set(names):
        return dict(stored)
    # The layout goes by position, and many exporters leave the names out.
    return {name: array for name, (_, array) in zip(names, stored, strict=True)}


def _numbered(folder: Path, pattern: str) -> list[Path]:
    matches = {path: re.fullmatch(pattern, path.name.lower()) for path in folder.iterdir()}
    return [path for _, path in sorted((int(m[1]), path) for path, m in matches.items() if m)]


def _made_up_inputs(model: onnx.ModelProto, shapes: Shapes, path: object) -> tuple[Tensors, ...]:
    signature.require_fitting_shapes(model, shapes, "--shape")
    signature.require_affordable_inputs(model, shapes, path)
    try:
        return make_inputs(model, shapes)
    except Unrunnable as error:
        reason = _with_its_name(error, model)
        if _depends_on_the_inputs(model):
            advice = "give --inputs or --shape"
            raise BadInput(f"{path} cannot run on generated inputs ({reason}); {advice}") from None
        raise BadInput(f"{path} is not a valid ONNX model: {reason}") from None


def _depends_on_the_inputs(model: onnx.ModelProto) -> bool:
    """Whether other inputs might run: they have an open size, or could hold sizes or positions."""
    for kind in signature.fed_types(model).values():
        if (shape := declared_shape(kind)) is None or None in shape:
            return True
        if not is_float(from_code(kind.tensor_type.elem_type)):
            return True
    return any(node.op_type in VALUES_AS_SIZES for node in all_nodes(model.graph))


def _with_its_name(error: Any, model: onnx.ModelProto) -> str:
    """The reference knows a node by its first result."""
    reason = one_line(error)
    for node in (node for node in all_nodes(model.graph) if node.name and node.output):
        if f"{node.op_type} that gives {node.output[0]!r}" in reason:
            return reason.replace(" that gives", f" {node.name!r}, which gives", 1)
    return reason
