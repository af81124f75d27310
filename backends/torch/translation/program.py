"""An ONNX case as a torch program, with its own `inputs()`."""

from collections.abc import Collection

import numpy as np

from tensorsmith.backends.torch.translation.translate import translate
from tensorsmith.backends.torch.translation.values import dtype_name, tensor_literal
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.dtypes import to_code

MOST_ELEMENTS = 1 << 14  # all are spelt out


def as_program(case: Case, spelling: Collection[str]) -> str | None:
    """None if its tensors are too large. Raises Untranslatable."""
    translation = translate(case.model, spelling)
    calls = [[inputs[name] for name in case.input_names] for inputs in case.input_sets]
    if sum(x.size for group in (translation.constants, *calls) for x in group) > MOST_ELEMENTS:
        return None
    wrapper = "lay_out({})" if "def lay_out(" in translation.source else "{}"
    *earlier, last = (
        f"({''.join(wrapper.format(_spelt(x)) + ', ' for x in call)})" for call in calls
    )
    parts = [translation.source.rstrip(), f"def inputs():\n    return {last}"]
    if translation.constants:
        parts.insert(1, f"constants = [{', '.join(map(_spelt, translation.constants))}]")
    if earlier:
        parts.append(f"def earlier_calls():\n    return [{', '.join(earlier)}]")
    return "\n\n\n".join(parts) + "\n"


def _spelt(array: np.ndarray) -> str:
    return tensor_literal(array, dtype_name(to_code(array.dtype)))
