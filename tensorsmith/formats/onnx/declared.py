"""Allowing for a compiler that, by design, computes or returns one dtype as another."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from tensorsmith.backends.outcome import Outcome
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.dtypes import Array, from_code, limits
from tensorsmith.graphgen.onnx.reference.evaluate import Reference
from tensorsmith.oracles.numeric.oracle import Oracle

HALVED = {"int64": "int32", "uint64": "uint32"}


def with_own_dtypes(outcome: Outcome, case: Case, returns_as: Mapping[str, str]) -> Outcome:
    if not returns_as:
        return outcome
    codes = [value.type.tensor_type.elem_type for value in case.model.graph.output]

    def restored(y: Array, code: int) -> Array:
        is_declared = code and returns_as.get(from_code(code).name) == y.dtype.name
        return y.astype(from_code(code)) if is_declared else y

    runs = (
        tuple(map(restored, outputs, [*codes, *[0] * len(outputs)])) for outputs in outcome.outputs
    )
    return replace(outcome, outputs=tuple(runs))


@np.errstate(all="ignore")
def overflowing(oracle: Oracle, computes_as: Mapping[str, str]) -> str:
    """A dtype of which the model holds a finite value that the narrower dtype cannot."""
    if not (computes_as and oracle.has_reference):
        return ""
    for inputs in oracle.case.input_sets:
        for x in Reference().trace(oracle.graph, inputs).values():
            if isinstance(x, np.ndarray) and x.dtype.name in computes_as:
                lowest, highest = limits(np.dtype(computes_as[x.dtype.name]))
                x = x[np.isfinite(x)]
                if x.size and not lowest <= x.min().item() <= x.max().item() <= highest:
                    return x.dtype.name
    return ""
