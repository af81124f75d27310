"""Checking a user's inputs, shapes and expected outputs against what the model declares."""

import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import onnx

from tensorsmith.graphgen import limits
from tensorsmith.graphgen.containers import Layout, is_packed, layout_in_words, layout_of
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.onnx.case import Case, Tensors
from tensorsmith.graphgen.onnx.dtypes import DType, from_code, is_float
from tensorsmith.graphgen.onnx.files.tensors import read_proto, read_tensors
from tensorsmith.graphgen.onnx.graph import declared_shape, fits
from tensorsmith.graphgen.onnx.protos import innermost, is_tensor

Shapes = Mapping[str, Sequence[int]]


def parse_shapes(texts: Iterable[str]) -> Shapes:
    """From `NAME=1x3x224x224`; nothing after the `=` means a scalar."""
    shapes = {}
    for text in texts:
        name, _, written = text.rpartition("=")
        sizes = written.lower().replace(",", "x").split("x") if written.strip() else []
        if not name or not all(size.strip().isdecimal() for size in sizes):
            raise BadInput(f"--shape {text!r} must look like NAME=1x3x224x224")
        shapes[name] = [int(size) for size in sizes]
    return shapes


def require_fitting_inputs(model: onnx.ModelProto, inputs: Tensors, source: object) -> None:
    require_fitting_shapes(model, shapes_of(inputs), source)
    for name, kind in fed_types(model).items():
        if name not in inputs:
            raise BadInput(f"{source} gives no value for the model's input {name!r}")
        if not _holds(kind, layout := layout_of(x := inputs[name])):
            takes = type_in_words(kind)
            raise BadInput(
                f"{source}: {name!r} has {layout_in_words(layout)}, but the model takes {takes}"
            )
        dtype = from_code(innermost(kind).elem_type)
        if x.dtype != dtype and (x.size or not is_packed(x)):
            given, takes = _in_words(x.dtype), _in_words(dtype)
            raise BadInput(f"{source}: {name!r} is {given}, but the model takes {takes}")


def shapes_of(inputs: Tensors) -> Shapes:
    """Of those that are tensors."""
    return {name: x.shape for name, x in inputs.items() if not is_packed(x)}


def _in_words(dtype: DType) -> str:
    return "string" if dtype.kind == "O" else dtype.name


def type_in_words(kind: onnx.TypeProto) -> str:
    """In ONNX's text syntax, whose printer takes nothing smaller than a graph."""
    text = onnx.printer.to_text(onnx.GraphProto(name="g", input=[{"name": "x", "type": kind}]))
    return text.removeprefix("g (").partition(" x) =>")[0]


def _holds(kind: onnx.TypeProto, layout: Layout) -> bool:
    match kind.WhichOneof("value"):
        case "optional_type":
            return layout is None or _holds(kind.optional_type.elem_type, layout)
        case "sequence_type":
            item = kind.sequence_type.elem_type
            return isinstance(layout, list) and all(_holds(item, each) for each in layout)
        case "map_type":
            key = str if kind.map_type.key_type == onnx.TensorProto.STRING else int
            return isinstance(layout, dict) and all(isinstance(each, key) for each in layout)
    sizes = declared_shape(kind)
    return isinstance(layout, tuple) and (sizes is None or fits(layout, sizes))


def require_fitting_shapes(model: onnx.ModelProto, shapes: Shapes, source: object) -> None:
    declared = _declared(model)
    symbols: dict[str, int] = {}
    for name, shape in shapes.items():
        if name not in declared:
            names = ", ".join(map(repr, declared)) or "none"
            raise BadInput(f"{source}: the model has no input {name!r}; its inputs: {names}")
        if not declared[name].HasField("shape"):
            continue
        dims = declared[name].shape.dim
        if len(dims) != len(shape) or any(
            dim.HasField("dim_value") and 0 <= dim.dim_value != size
            for dim, size in zip(dims, shape, strict=True)
        ):
            takes = f"the model takes [{', '.join(map(dim_in_words, dims))}]"
            raise BadInput(f"{source}: {name!r} has shape {list(shape)}, but {takes}")
        for dim, size in zip(dims, shape, strict=True):
            if dim.dim_param not in ("", "?") and symbols.setdefault(dim.dim_param, size) != size:
                raise BadInput(
                    f"{source}: the dimension {dim.dim_param!r} is {size} in {name!r}, "
                    f"but {symbols[dim.dim_param]} elsewhere"
                )


def require_affordable_inputs(model: onnx.ModelProto, shapes: Shapes, source: object) -> None:
    """Refuse before making up inputs that would not fit in memory."""
    size = 0
    for name, tensor_type in _declared(model).items():
        shape = shapes.get(name, [max(dim.dim_value, 1) for dim in tensor_type.shape.dim])
        dtype = from_code(tensor_type.elem_type)
        size += math.prod(shape) * dtype.itemsize
    limits.require_size(f"{source}: one set of inputs", size, limits.INPUT_BYTES)


def fed_types(model: onnx.ModelProto) -> dict[str, onnx.TypeProto]:
    types = {value.name: value.type for value in model.graph.input}
    return {name: types[name] for name in Case(model, ()).input_names}


def _declared(model: onnx.ModelProto) -> dict[str, onnx.TypeProto.Tensor]:
    return {name: innermost(kind) for name, kind in fed_types(model).items()}


def read_expected(path: Path, case: Case) -> Tensors:
    """Outputs by name, or by position as `numpy.savez` and ONNX's test layout keep them."""
    if path.suffix.lower() == ".pb":
        name, array = read_proto(path, case.model.graph.output[0].type)
        given: Tensors = {name if name in case.output_names else "arr_0": array}
    else:
        given = read_tensors(path)
    types = {value.name: value.type for value in case.model.graph.output}
    declared = {name: innermost(kind) for name, kind in types.items()}
    positions = {f"arr_{position}": name for position, name in enumerate(case.output_names)}
    if not given:
        raise BadInput(f"{path} holds no tensor")
    expected = {}
    for key, array in given.items():
        if (name := key if key in declared else positions.get(key, "")) not in declared:
            names = ", ".join(map(repr, declared))
            raise BadInput(f"{path}: the model has no output {key!r}; its outputs: {names}")
        dims, dtype = declared[name].shape.dim, from_code(declared[name].elem_type)
        fixed = [d.dim_value if d.HasField("dim_value") and d.dim_value >= 0 else "?" for d in dims]
        sizes = [size if isinstance(size, int) else None for size in fixed]
        if is_packed(array) or not is_tensor(types[name]):
            if not _holds(types[name], layout_of(array)):
                has, gives = layout_in_words(layout_of(array)), type_in_words(types[name])
                raise BadInput(f"{path}: {key!r} has {has}, but the model gives {gives}")
        elif declared[name].HasField("shape") and not fits(array.shape, sizes):
            raise BadInput(
                f"{path}: {key!r} has shape {list(array.shape)}, but the model gives {fixed}"
            )
        is_text = "O" in (array.dtype.kind, dtype.kind)
        if array.dtype != dtype and (
            is_text
            or array.dtype.kind == "c"
            or not (is_float(dtype) or (array.astype(dtype) == array).all())
        ):
            raise BadInput(f"{path}: {key!r} is {array.dtype}, but the model gives {dtype}")
        expected[name] = array.astype(dtype)
    return expected


def dim_in_words(dim: onnx.TensorShapeProto.Dimension) -> str:
    return str(dim.dim_value) if dim.HasField("dim_value") else dim.dim_param or "?"
