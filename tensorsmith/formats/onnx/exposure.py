"""Running a model with some of its inner tensors as further outputs."""

from collections.abc import Mapping

import onnx

from tensorsmith.backends.outcome import Outcome
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.spec import Spec
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.dtypes import Array, to_code


def run_exposed(
    case: Case, examples: Mapping[str, Array | None], spec: Spec, workers: Workers
) -> Outcome:
    """Each tensor is declared like its example. The model changes in place, to spare a copy."""
    outputs = case.model.graph.output
    count = len(outputs)
    try:
        outputs.extend(map(_declaration, examples, examples.values()))
        return workers.run(Case(case.model, case.input_sets), spec)
    finally:
        del outputs[count:]


def _declaration(name: str, example: Array | None) -> onnx.ValueInfoProto:
    if example is None:
        return onnx.ValueInfoProto(name=name)
    return onnx.helper.make_tensor_value_info(name, to_code(example.dtype), [None] * example.ndim)
