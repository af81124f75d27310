"""The oracle's false alarms and misses, beside those of `allclose`."""

from collections import Counter

import numpy as np

from benchmarks.figure import Figure, Figures, Setting
from benchmarks.rounding import CORRECT, run
from tensorsmith.backends.outcome import Outcome, Status
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.dtypes import widen
from tensorsmith.graphgen.onnx.generate import generate
from tensorsmith.graphgen.options import GraphOptions
from tensorsmith.oracles.numeric.oracle import Oracle
from tensorsmith.oracles.verdict import Kind


def matches(case: Case, outcome: Outcome, tolerance: float) -> bool:
    """`allclose` on every output, with ten times the tolerance for the 16-bit floats."""
    return outcome.status is Status.RAN and all(
        y.shape == e.shape and np.allclose(widen(y), widen(e), limit, limit)
        for outputs, expected in zip(outcome.outputs, case.reference or (), strict=True)
        for y, e in zip(outputs, expected, strict=True)
        for limit in [tolerance * (10 if e.itemsize == 2 else 1)]
    )


def precision(setting: Setting) -> Figures:
    """Alarms on ten-node graphs of mixed dtypes, from three simulated back ends that are correct
    and round differently. They share our kernels, so this tests the envelope and not the reference.
    `allclose` gets 1e-3, or 1e-2 in 16 bits."""
    graphs = setting.scaled(10_000)
    counts: dict[str, Counter[str]] = {name: Counter() for name in CORRECT}
    for index in range(graphs):
        case = generate(0, index, GraphOptions())
        oracle = Oracle(case)
        for name, backend in CORRECT.items():
            outcome = run(backend(index), case)
            verdict = oracle.judge(outcome)
            counts[name].update([verdict.kind, *["allclose"] * (not matches(case, outcome, 1e-3))])
            counts[name]["envelope"] += verdict.kind.is_finding
    for name, count in counts.items():
        result = f"{count['envelope']} alarms, {count[Kind.UNDECIDED]} undecided"
        yield Figure(
            f"{name}, {graphs:,} graphs", result, f"`allclose`: {count['allclose']} alarms"
        )
