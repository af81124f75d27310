"""The one comparison that a model's repro makes."""

from collections.abc import Callable, Sequence

import numpy as np

from tensorsmith.formats.onnx.expectation import Expectation
from tensorsmith.graphgen.onnx.dtypes import Array, is_float
from tensorsmith.oracles.verdict import Aspect, Evidence

WRONG = "wrong result"  # by which the script tells its own assertion from the compiler's
TOLERANCES = (1e-3, 1e-2, 1e-1, 1e-4, 1e-5, 1e-6, 1e-8, 1e-10, 1e-12)  # the most usual first


def assertion_of(
    evidence: Evidence, outputs: Sequence[Expectation], spell: Callable[[Array], str]
) -> list[str]:
    """Lines that fail on this result in `outputs`, and on no right one."""
    if evidence.aspect is Aspect.COUNT:
        return [f'assert len(outputs) == {len(outputs)}, "{WRONG}"']
    position = [output.name for output in outputs].index(evidence.output)
    wanted, lines = outputs[position], [f"actual = outputs[{position}]"]
    if evidence.aspect is not Aspect.VALUE:
        is_shape = evidence.aspect is Aspect.SHAPE
        right = wanted.expected.shape if is_shape else wanted.expected.dtype.name
        found = f"actual.{evidence.aspect}"
        return [*lines, f'assert {found} == {right!r}, f"{WRONG}: {{{found}}}"']
    is_narrow = is_float(wanted.expected.dtype) and wanted.expected.dtype.kind != "f"
    actual = "actual.astype(float)" if is_narrow else "actual"
    if wanted.low is None or wanted.high is None or np.isnan(wanted.low).all():
        test = f"assert_array_equal({actual}, expected"
    elif tolerance := _tolerance(evidence, wanted.expected, wanted.high):
        test = f"assert_allclose({actual}, expected, rtol={tolerance:g}, atol={tolerance:g}"
    else:
        return [*lines, _of_one_element(evidence)]
    expected = wanted.expected.astype(float) if is_narrow else wanted.expected
    return [*lines, f"expected = {spell(expected)}", f'np.testing.{test}, err_msg="{WRONG}")']


@np.errstate(all="ignore")
def _tolerance(evidence: Evidence, expected: Array, high: Array) -> float | None:
    """One that admits every right answer, and is well short of the wrong one."""
    if not is_float(expected.dtype) or np.isposinf(high)[np.isfinite(expected)].any():
        return None
    centre = expected.astype(float)
    radius = np.nan_to_num((high - centre) / (1 + np.abs(centre)), posinf=np.inf).max(initial=0)
    actual, right = float(evidence.actual or 0), float(evidence.expected or 0)
    error = abs(actual - right) / (1 + abs(right))
    return next((t for t in TOLERANCES if radius <= t and not error <= 2 * t), None)


def _of_one_element(evidence: Evidence) -> str:
    element = f"actual{list(evidence.element) or '[()]'}"
    low, high = evidence.low, evidence.high
    if low is None or high is None or low != low:
        test = f"np.isnan(float({element}))"
    elif low == high:
        test = f"{element} == {low!r}"
    else:
        test = f"{low!r} <= float({element}) <= {high!r}"
    return f'assert {test.replace("inf", "np.inf")}, f"{WRONG}: {{{element}}}"'
