"""The limit of our speed: ONNX Runtime alone, on one thread."""

import time
from collections.abc import Iterable

import onnxruntime

from graphgen.case import Case


def bare_seconds(cases: Iterable[Case]) -> list[float]:
    """CPU time to compile each case at `all` and run its inputs, until any failure."""
    options, times = onnxruntime.SessionOptions(), []
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    for case in cases:
        model, started = case.serialized, time.process_time()
        try:
            session = onnxruntime.InferenceSession(
                model, options, ["CPUExecutionProvider"], enable_fallback=False
            )
            for inputs in case.input_sets:
                session.run(None, dict(inputs))
            del session
        except Exception:
            pass
        times.append(time.process_time() - started)
    return times
