"""An ONNX case as a torch program, with its own `inputs()`."""

from collections.abc import Collection

import numpy as np

from tensorsmith.backends.torch.translation.translate import translate
from tensorsmith.backends.torch.translation.values import dtype_name, tensor_literal
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.dtypes import is_float, to_code

MOST_ELEMENTS = 1 << 14  # that are spelt out as numbers


def as_program(case: Case, spelling: Collection[str], with_gradients: bool = False) -> str:
    """Empty if its tensors are too large to read, and it has no gradients to show.

    Raises Untranslatable.
    """
    translation = translate(case.model, spelling)
    calls = [[inputs[name] for name in case.input_names] for inputs in case.input_sets]
    size = sum(x.size for group in (translation.constants, *calls) for x in group)
    if size > MOST_ELEMENTS and not with_gradients:
        return ""
    spelt = _as_bytes if size > MOST_ELEMENTS else _as_numbers
    wrapper = "lay_out({})" if "def lay_out(" in translation.source else "{}"

    def argument(x: np.ndarray) -> str:
        is_leaf = with_gradients and is_float(x.dtype)
        return f"{wrapper.format(spelt(x))}{'.requires_grad_()' * is_leaf}, "

    *earlier, last = (f"({''.join(map(argument, call))})" for call in calls)
    parts = [translation.source.rstrip(), f"def inputs():\n    return {last}"]
    if translation.constants:
        parts.insert(1, f"constants = [{', '.join(map(spelt, translation.constants))}]")
    if earlier:
        parts.append(f"def earlier_calls():\n    return [{', '.join(earlier)}]")
    return "\n\n\n".join(parts) + "\n"


def _as_numbers(array: np.ndarray) -> str:
    return tensor_literal(array, dtype_name(to_code(array.dtype)))


def _as_bytes(array: np.ndarray) -> str:
    if not array.size:
        return _as_numbers(array)
    data, dtype = f"bytearray.fromhex({array.tobytes().hex()!r})", dtype_name(to_code(array.dtype))
    flat = f"torch.frombuffer({data}, dtype=torch.{dtype})"
    return f"{flat}.to(torch.get_default_device(), copy=True).reshape({list(array.shape)})"
