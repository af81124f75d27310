"""A case as files in ONNX's test layout, and as two strings of bytes for a database."""

from collections.abc import Sequence

import numpy as np
import onnx
from onnx.numpy_helper import from_array, to_array

from tensorsmith.graphgen.onnx.case import Case


def case_files(case: Case, expected: Sequence[Sequence[np.ndarray]] = ()) -> dict[str, bytes]:
    """Every input set, with its expected outputs where they are given."""
    files = {"model.onnx": case.serialized}
    for number, inputs in enumerate(case.input_sets):
        for position, name in enumerate(case.input_names):
            files[f"test_data_set_{number}/input_{position}.pb"] = _encoded(inputs[name], name)
    for number, outputs in enumerate(expected):
        for position, (name, array) in enumerate(zip(case.output_names, outputs, strict=True)):
            files[f"test_data_set_{number}/output_{position}.pb"] = _encoded(array, name)
    return files


def pack(case: Case) -> tuple[bytes, bytes]:
    """The model, and its input sets."""
    input_sets = onnx.SequenceProto()
    for inputs in case.input_sets:
        tensors = [from_array(np.asarray(array), name) for name, array in inputs.items()]
        input_sets.sequence_values.add().tensor_values.extend(tensors)
    return case.serialized, input_sets.SerializeToString()


def unpack(model: bytes, input_sets: bytes) -> Case:
    return Case(
        onnx.ModelProto.FromString(model),
        tuple(
            {tensor.name: to_array(tensor) for tensor in inputs.tensor_values}
            for inputs in onnx.SequenceProto.FromString(input_sets).sequence_values
        ),
    )


def _encoded(array: np.ndarray, name: str) -> bytes:
    return from_array(np.asarray(array), name).SerializeToString()
