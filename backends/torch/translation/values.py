"""Values of the generated program, and the only ways in which a model's data becomes text."""

import math
from dataclasses import dataclass

import numpy as np
import onnx
from onnx import TensorProto

from tensorsmith.graphgen.onnx.dtypes import GENERATED, to_code
from tensorsmith.graphgen.onnx.graph import declared_shape

# torch's names, which are numpy's too.
DTYPES: dict[int, str] = {
    **{to_code(dtype): dtype.name for dtype in GENERATED},
    **{TensorProto.FLOAT8E4M3FN: "float8_e4m3fn", TensorProto.FLOAT8E5M2: "float8_e5m2"},
}
HALVES = ("float16", "bfloat16")


class Untranslatable(Exception):
    """torch cannot express this exactly."""


@dataclass(eq=False)
class Variable:
    """A variable. Its name is ours, never the model's."""

    name: str
    known_dtype: str | None = None
    shape: tuple[int | None, ...] | None = None
    array: np.ndarray | None = None  # of a constant
    # Python expressions for the elements, if they can be had without reading a tensor. Reading
    # one breaks the graph that dynamo captures.
    items: list[str] | None = None
    flattens: "Variable | None" = None  # the tensor that this is, as a vector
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


def typed_value(name: str, kind: onnx.TypeProto | None) -> Variable:
    if kind is None or not kind.tensor_type.elem_type:
        return Variable(name)
    shape, dtype = declared_shape(kind), dtype_name(kind.tensor_type.elem_type)
    return Variable(name, dtype, None if shape is None else tuple(shape))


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
