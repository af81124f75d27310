"""Values of the generated program, and the only ways in which a model's data becomes text."""

import math
from dataclasses import dataclass

import numpy as np
import onnx
from onnx import TensorProto

DTYPES: dict[int, str] = {
    getattr(TensorProto, onnx_name): torch_name
    for onnx_name, torch_name in {
        "BOOL": "bool",
        "FLOAT16": "float16",
        "BFLOAT16": "bfloat16",
        "FLOAT": "float32",
        "DOUBLE": "float64",
        "FLOAT8E4M3FN": "float8_e4m3fn",
        "FLOAT8E5M2": "float8_e5m2",
        **{f"{u}int{bits}".upper(): f"{u}int{bits}" for u in ("", "u") for bits in (8, 16, 32, 64)},
    }.items()
}
HALVES = ("float16", "bfloat16")


class Untranslatable(Exception):
    """torch cannot express this exactly."""


@dataclass(eq=False)
class Value:
    """A variable. Its name is ours, never the model's."""

    name: str
    known_dtype: str | None = None
    shape: tuple[int | None, ...] | None = None
    array: np.ndarray | None = None  # of a constant
    # Python expressions for the elements, if they can be had without reading a tensor. Reading
    # one breaks the graph that dynamo captures.
    items: list[str] | None = None
    flattens: "Value | None" = None  # the tensor that this is, as a vector
    is_read: bool = False

    def __str__(self) -> str:
        self.is_read = True
        return self.name

    @property
    def dtype(self) -> str:
        if self.known_dtype is None:
            raise Untranslatable("a tensor's dtype cannot be inferred")
        return self.known_dtype

    @property
    def is_float(self) -> bool:
        return "float" in self.dtype

    def as_list(self) -> str:
        if self.items is not None:
            return f"[{', '.join(self.items)}]"
        is_vector = self.shape is not None and len(self.shape) == 1
        return f"{self}.tolist()" if is_vector else f"{self}.flatten().tolist()"

    def as_scalar(self) -> str:
        return self.items[0] if self.items else f"{self}.item()"


def typed_value(name: str, kind: onnx.TypeProto | None) -> Value:
    if kind is None or not kind.tensor_type.elem_type:
        return Value(name)
    tensor = kind.tensor_type
    sizes = tuple(dim.dim_value if dim.HasField("dim_value") else None for dim in tensor.shape.dim)
    return Value(name, dtype_name(tensor.elem_type), sizes if tensor.HasField("shape") else None)


def dtype_name(code: int) -> str:
    if code not in DTYPES:
        raise Untranslatable(f"the dtype {TensorProto.DataType.Name(code)} is not supported")
    return DTYPES[code]


def literal(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, float) and not math.isfinite(value):
        return f'float("{value}")'
    if value is None or type(value) in (bool, int, float, str):
        return ascii(value)
    raise Untranslatable(f"a {type(value).__name__} cannot be written as a literal")


def shortest(number: float) -> float:
    """The shortest decimal that is the same float32."""
    short = float(str(np.float32(number)))
    return short if np.float32(short) == np.float32(number) else number


def elements(array: np.ndarray) -> list[float]:
    if array.dtype.kind in "biu":
        return array.ravel().tolist()
    return array.astype(np.float64).ravel().tolist()


def tensor_literal(array: np.ndarray, dtype: str) -> str:
    if not array.size:
        return f"torch.zeros({list(array.shape)}, dtype=torch.{dtype})"
    if dtype in ("float32", *HALVES):
        short = [shortest(number) for number in array.astype(np.float64).flat]
        array = np.reshape(short, array.shape)
    elif array.dtype.kind not in "biu":
        array = array.astype(np.float64)
    return f"torch.tensor({literal(array.tolist())}, dtype=torch.{dtype})"
