"""What `--expected`, `--reference`, `--rtol` and `--atol` ask for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from tensorsmith.backends.spec import Spec, parse_spec
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.onnx.case import Case, Tensors
from tensorsmith.graphgen.onnx.dtypes import from_code, is_float
from tensorsmith.graphgen.onnx.files.reading import has_inputs, read_case
from tensorsmith.graphgen.onnx.files.signature import parse_shapes
from tensorsmith.graphgen.onnx.files.tensors import read_tensor_proto, read_tensors
from tensorsmith.oracles.numeric.standard import Tolerance


@dataclass(frozen=True)
class Standard:
    """With neither `expected` nor `reference`, our own reference gives the values."""

    tolerance: Tolerance | None = None
    reference: Spec | None = None
    file: Path | None = None
    expected: Tensors | None = None  # from the file, for one case

    @classmethod
    def of(
        cls, file: Path | None, reference: str | None, rtol: float | None, atol: float | None
    ) -> "Standard | None":
        given = [number for number in (rtol, atol) if number is not None]
        if not all(0 <= number < np.inf for number in given):
            raise BadInput("--rtol and --atol must be finite, and not negative")
        tolerance = Tolerance(rtol or 0.0, atol or 0.0) if given else None
        spec = parse_spec(reference) if reference else None
        return cls(tolerance, spec, file) if tolerance or spec or file else None

    def in_words(self) -> str:
        source = (
            self.reference or "the reference" if self.expected is None else "the expected outputs"
        )
        limits = self.tolerance and "rtol {:g} and atol {:g}".format(*self.tolerance)
        return f"judged by {source}" + (f", with {limits}" if limits else "")


def case_and_standard(
    path: Path, inputs: Path | None, shapes: Sequence[str], standard: Standard | None
) -> tuple[Case, Standard | None]:
    """A file's outputs belong to the first input set, so the case then keeps no other."""
    case = read_case(path, inputs, parse_shapes(shapes))
    if standard is None or standard.file is None:
        return case, standard
    if case.input_names and not (inputs or (has_inputs(path) and not shapes)):
        raise BadInput("--expected needs the inputs that go with it; give --inputs")
    expected = _read(standard.file, case)
    return Case(case.model, case.input_sets[:1]), replace(standard, expected=expected)


def _read(path: Path, case: Case) -> Tensors:
    """By name, or by position as `numpy.savez` and ONNX's test layout keep them."""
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
