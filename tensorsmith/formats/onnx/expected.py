"""Reading `--expected`."""

from pathlib import Path

from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.onnx.case import Case, Tensors
from tensorsmith.graphgen.onnx.dtypes import from_code, is_float
from tensorsmith.graphgen.onnx.files.tensors import read_tensor_proto, read_tensors


def read_expected(path: Path, case: Case) -> Tensors:
    """Outputs by name, or by position as `numpy.savez` and ONNX's test layout keep them."""
    if path.suffix.lower() == ".pb":
        name, array = read_tensor_proto(path)
        given: Tensors = {name if name in case.output_names else "arr_0": array}
    else:
        given = read_tensors(path)
    declared = {value.name: value.type.tensor_type for value in case.model.graph.output}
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
        if len(fixed) != array.ndim or any(
            a not in (b, "?") for a, b in zip(fixed, array.shape, strict=True)
        ):
            raise BadInput(
                f"{path}: {key!r} has shape {list(array.shape)}, but the model gives {fixed}"
            )
        if array.dtype.kind in "OUSc" or not (
            is_float(dtype) or (array.astype(dtype) == array).all()
        ):
            raise BadInput(f"{path}: {key!r} is {array.dtype}, but the model gives {dtype}")
        expected[name] = array.astype(dtype)
    return expected
