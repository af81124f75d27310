"""Checking a user's inputs and shapes against what the model declares."""

import math
from collections.abc import Iterable, Mapping, Sequence

import onnx

from tensorsmith.graphgen import limits
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.onnx.case import Case, Tensors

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
    declared = _declared(model)
    require_fitting_shapes(model, {name: a.shape for name, a in inputs.items()}, source)
    for name, tensor_type in declared.items():
        if name not in inputs:
            raise BadInput(f"{source} gives no value for the model's input {name!r}")
        dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor_type.elem_type)
        if inputs[name].dtype != dtype:
            raise BadInput(
                f"{source}: {name!r} is {inputs[name].dtype.name}, but the model takes {dtype.name}"
            )


def require_fitting_shapes(model: onnx.ModelProto, shapes: Shapes, source: object) -> None:
    declared = _declared(model)
    symbols: dict[str, int] = {}
    for name, shape in shapes.items():
        if name not in declared:
            names = ", ".join(map(repr, declared)) or "none"
            raise BadInput(f"{source}: the model has no input {name!r}; its inputs: {names}")
        dims = declared[name].shape.dim
        if len(dims) != len(shape) or any(
            dim.HasField("dim_value") and 0 <= dim.dim_value != size
            for dim, size in zip(dims, shape, strict=True)
        ):
            takes = ", ".join(
                str(dim.dim_value) if dim.HasField("dim_value") else dim.dim_param or "?"
                for dim in dims
            )
            raise BadInput(
                f"{source}: {name!r} has shape {list(shape)}, but the model takes [{takes}]"
            )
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
        dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor_type.elem_type)
        size += math.prod(shape) * dtype.itemsize
    limits.require_size(f"{source}: one set of inputs", size, limits.INPUT_BYTES)


def _declared(model: onnx.ModelProto) -> dict[str, onnx.TypeProto.Tensor]:
    types = {value.name: value.type.tensor_type for value in model.graph.input}
    return {name: types[name] for name in Case(model, ()).input_names}
