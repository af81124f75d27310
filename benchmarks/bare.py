"""The limit of our speed: ONNX Runtime alone, on one thread."""

import time
from collections.abc import Iterable
from contextlib import suppress

import onnxruntime

from tensorsmith.graphgen.onnx.case import Case


def bare_seconds(cases: Iterable[Case]) -> float:
    """CPU time to compile each case at `all` and run its inputs, as far as it gets."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    models = [(case.serialized, case.input_sets) for case in cases]
    started = time.process_time()
    for model, input_sets in models:
        with suppress(Exception):
            session = onnxruntime.InferenceSession(
                model, options, ["CPUExecutionProvider"], enable_fallback=False
            )
            for inputs in input_sets:
                session.run(None, dict(inputs))
    return time.process_time() - started
