"""Getting tensors into and out of an ONNX Runtime session, on the CPU or on a device."""

import ctypes
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...graphgen.containers import as_python, packed
from ..worker.driver import Executable, Refusal
from ..worker.wire import STRING, Tensor

# ONNX's codes for the element types that cannot pass through `InferenceSession.run`.
BIT_TYPES = {
    "bfloat16": 16,
    "float8_e4m3fn": 17,
    "float8_e4m3fnuz": 18,
    "float8_e5m2": 19,
    "float8_e5m2fnuz": 20,
    "float8_e8m0fnu": 24,
}
NIBBLE_TYPES = {"uint4": 21, "int4": 22, "float4_e2m1fn": 23}  # two to a byte, the low one first
BIT_TYPE_NAMES = {code: name for name, code in (BIT_TYPES | NIBBLE_TYPES).items()}
BIT_OUTPUT = re.compile(r"bfloat16|float[48]|int4")
UNWRITABLE_INPUT = re.compile(r"map\(\w+,(?!tensor\((float|int64)\))")
UNREADABLE_OUTPUT = re.compile(r"int2\)|float6e")


def on_the_host(ort: Any, session: Any, names: Sequence[str]) -> Executable:
    """Takes and gives `Tensor`s."""
    gives_bits = any(_bit_outputs(session).values())
    are_optional = ["optional" in output.type for output in session.get_outputs()]
    if any(UNWRITABLE_INPUT.search(value.type) for value in session.get_inputs()):
        raise Refusal("ONNX Runtime's Python API takes only maps of float32 or int64")

    def run(inputs: list[Tensor]) -> Sequence[Tensor]:
        feeds = dict(zip(names, inputs, strict=True))
        if gives_bits or any(tensor.is_bits for tensor in inputs):
            _require_tensors(session)
            values = {name: to_ort_value(ort, tensor) for name, tensor in feeds.items()}
            return [from_ort_value(value) for value in session.run_with_ort_values(None, values)]
        results = session.run(None, {name: as_python(x.data) for name, x in feeds.items()})
        if any(y is None and not may for y, may in zip(results, are_optional, strict=True)):
            raise RuntimeError("InferenceSession.run gave None for an output")
        return [Tensor.of(packed(y)) for y in results]

    return run


def on_a_device(session: Any, names: Sequence[str], kind: str, number: int) -> Executable:
    """Takes and gives `OrtValue`s. Only the host's memory can be read as bits."""
    bit_outputs = _bit_outputs(session)
    _require_tensors(session)

    def run(inputs: list[Any]) -> Sequence[Any]:
        binding = session.io_binding()  # a new one, or the next call would reuse these outputs
        for name, value in zip(names, inputs, strict=True):
            binding.bind_ortvalue_input(name, value)
        for name, is_bits in bit_outputs.items():
            binding.bind_output(name, *(("cpu", 0) if is_bits else (kind, number)))
        binding.synchronize_inputs()
        session.run_with_iobinding(binding)
        binding.synchronize_outputs()
        outputs = dict(zip(bit_outputs, binding.get_outputs(), strict=True))
        return [outputs[output.name] for output in session.get_outputs()]

    return run


def to_ort_value(ort: Any, tensor: Tensor, kind: str = "cpu", number: int = 0) -> Any:
    """Bits stay on the host, and are copied to the device when they are bound."""
    if not tensor.is_bits and tensor.dtype != STRING:
        return ort.OrtValue.ortvalue_from_numpy(tensor.data, kind, number)
    wrap = getattr(ort.OrtValue, "ortvalue_from_numpy_with_onnx_type", None)
    if wrap is None or tensor.dtype not in BIT_TYPE_NAMES.values():
        raise Refusal(f"ONNX Runtime's Python API cannot take {tensor.dtype}")
    if tensor.dtype in BIT_TYPES:
        return wrap(tensor.data, BIT_TYPES[tensor.dtype])
    shape, nibbles = list(tensor.data.shape), np.append(tensor.data & 15, np.uint8(0))
    value = ort.OrtValue.ortvalue_from_shape_and_type(shape, NIBBLE_TYPES[tensor.dtype])
    pairs = nibbles[:-1:2] | nibbles[1::2] << 4
    ctypes.memmove(value.data_ptr(), pairs.tobytes(), pairs.size)
    return value


def from_ort_value(value: Any) -> Tensor:
    dtype = BIT_TYPE_NAMES.get(value.element_type())
    if dtype is None:
        return Tensor.of(value.numpy().copy())
    bits = np.empty(value.shape(), np.uint16 if dtype == "bfloat16" else np.uint8)
    if bits.size and dtype in NIBBLE_TYPES:
        pairs = np.frombuffer(ctypes.string_at(value.data_ptr(), (bits.size + 1) // 2), np.uint8)
        bits = np.resize(np.stack([pairs & 15, pairs >> 4], -1), bits.shape)
    elif bits.size:
        ctypes.memmove(bits.ctypes.data, value.data_ptr(), bits.nbytes)
    return Tensor(dtype, bits)


def _require_tensors(session: Any) -> None:
    for value in (*session.get_inputs(), *session.get_outputs()):
        if not value.type.startswith("tensor"):
            raise Refusal(f"ONNX Runtime's Python API has no OrtValue of {value.type}")


def _bit_outputs(session: Any) -> dict[str, bool]:
    types = {output.name: output.type for output in session.get_outputs()}
    if any(map(UNREADABLE_OUTPUT.search, types.values())):
        raise Refusal("ONNX Runtime's Python API cannot return elements of 2 or 6 bits")
    return {name: bool(BIT_OUTPUT.search(kind)) for name, kind in types.items()}
