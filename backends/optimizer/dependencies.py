"""The parts of onnx that optimisers call, each run alone, as `alone=` asks."""

from typing import Any

import numpy as np

from ..worker.driver import Executable, Refusal

REFERENCE, INFERENCE = "onnx.reference", "onnx.shape_inference"


def evaluator(model: Any, input_names: list[str]) -> Executable:
    from onnx.reference import ReferenceEvaluator

    session = ReferenceEvaluator(model)

    def run(inputs: list[Any]) -> Any:
        outputs: Any = session.run(None, dict(zip(input_names, inputs, strict=True)))
        if not all(isinstance(y, np.ndarray | np.generic) for y in outputs):
            raise Refusal("an output is no tensor")
        return outputs

    return run


def with_inferred_shapes(model: Any) -> Any:
    from onnx.shape_inference import infer_shapes

    return infer_shapes(model, data_prop=True)
