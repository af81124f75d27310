"""Our reference, against the expected outputs that come with ONNX."""

import warnings
from collections import Counter
from typing import Any

import numpy as np
from onnx import TensorProto, numpy_helper
from onnx.backend.test.case.node import collect_testcases

from benchmarks.figure import Figure, Figures, Setting
from tensorsmith.graphgen.containers import unpacked
from tensorsmith.graphgen.errors import Unevaluable, Unrunnable
from tensorsmith.graphgen.onnx.dtypes import is_float, roundoff, widen
from tensorsmith.graphgen.onnx.reference.evaluate import evaluate


def as_array(value: Any) -> Any:
    if isinstance(value, TensorProto):
        return numpy_helper.to_array(value)
    return np.asarray(value) if isinstance(value, np.generic) else value


def agrees(actual: Any, expected: Any, test: Any) -> bool:
    actual = unpacked(actual)
    if isinstance(expected, list):
        pairs = zip(actual, expected, strict=True)
        return all(agrees(y, as_array(e), test) for y, e in pairs)
    if expected is None or expected.dtype.kind in "OU":
        return np.array_equal(actual, expected)
    if (actual.shape, actual.dtype) != (expected.shape, expected.dtype):
        return False
    if not is_float(expected.dtype):
        return np.array_equal(actual, expected)
    # The expected values were themselves computed in their own dtype.
    slack = 4 * roundoff(expected.dtype) * (expected.dtype.itemsize > 1)
    scale = np.abs(widen(expected)[np.isfinite(widen(expected))]).max(initial=0)
    return np.allclose(
        widen(actual), widen(expected), test.rtol, test.atol + slack * scale, equal_nan=True
    )


def node_tests(setting: Setting) -> Figures:
    """Every node test of ONNX, none left out, at its own tolerance plus four roundings of its
    largest value."""
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        counts = Counter(map(_result_of, collect_testcases()))
    for result in ("agree", "differ", "cannot be evaluated"):
        yield Figure(f"tests that {result}", f"{counts[result]:,} of {counts.total():,}")


def _result_of(test: Any) -> str:
    names = [info.name for info in test.model.graph.input]
    for inputs, outputs in test.data_sets:
        try:
            results = evaluate(test.model, dict(zip(names, map(as_array, inputs), strict=False)))
        except (Unevaluable, Unrunnable):
            return "cannot be evaluated"
        if not all(agrees(y, as_array(e), test) for y, e in zip(results, outputs, strict=True)):
            return "differ"
    return "agree"
