"""Recall against false alarms: the envelope, and `allclose` at each tolerance."""

from collections import Counter
from pathlib import Path
from random import Random

from matplotlib.figure import Figure as Plot

from benchmarks.figure import Figure, Figures, Setting
from benchmarks.oracle import matches
from benchmarks.rounding import CORRECT, Spoilt, run
from tensorsmith.backends.compiler import parse_spec
from tensorsmith.backends.outcome import Outcome, Status
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.dtypes import FLOAT32
from tensorsmith.graphgen.onnx.generate import generate
from tensorsmith.graphgen.onnx.reference.evaluate import trace
from tensorsmith.graphgen.options import GraphOptions
from tensorsmith.oracles.numeric.oracle import Oracle

TOLERANCES = (1e-2, 1e-3, 1e-4, 3e-5, 1e-5, 3e-6, 1e-6, 1e-7)
ENVELOPE = "the envelope"


def recall(setting: Setting) -> Figures:
    """One node of each float32 graph gets a relative error of 1e-4, which counts if it changes an
    output. False alarms are on the same graphs, from the three simulated back ends of `precision`.
    Each graph is also run by ONNX Runtime itself, whose real bugs are among its alarms. `--keep
    DIR` also gets the plot."""
    caught, alarms, spoilt, correct = Counter[str](), Counter[str](), 0, 0
    options = GraphOptions(dtypes=("float32",))
    cases = [generate(0, index, options) for index in range(setting.scaled(2000))]
    real, ran = _alarms_on_onnxruntime(cases)
    for index, case in enumerate(cases):
        oracle, values = Oracle(case), trace(case.model, case.input_sets[0])
        names = [node.output[0] for node in case.nodes if node.output[0]]
        names = [name for name in names if getattr(values[name], "dtype", None) == FLOAT32]
        outcome = run(Spoilt(Random(index).choice(names or [""]), 1e-4), case)
        if not matches(case, outcome, 0):
            caught.update(_objectors(case, oracle, outcome))
            spoilt += 1
        for backend in CORRECT.values():
            alarms.update(_objectors(case, oracle, run(backend(index), case)))
            correct += 1
    judges = [ENVELOPE, *map(_allclose, TOLERANCES)]
    points = {name: (alarms[name] / correct, caught[name] / max(spoilt, 1)) for name in judges}
    _plot(points, setting.folder / "recall.svg")
    for name, (_, share) in points.items():
        result = f"catches {share:.1%} of {spoilt:,}; {alarms[name]} false alarms in {correct:,}"
        yield Figure(name, f"{result}; {real[name]} alarms in {ran:,} on ONNX Runtime")


def _alarms_on_onnxruntime(cases: list[Case]) -> tuple[Counter[str], int]:
    """With the number of graphs that it ran."""
    with Workers() as workers:
        outcomes = [(case, workers.run(case, parse_spec("onnxruntime:all"))) for case in cases]
    ran = [(case, outcome) for case, outcome in outcomes if outcome.status is Status.RAN]
    return Counter(name for c, o in ran for name in _objectors(c, Oracle(c), o)), len(ran)


def _allclose(tolerance: float) -> str:
    return f"`allclose` at {tolerance:.0e}".replace("e-0", "e-")


def _objectors(case: Case, oracle: Oracle, outcome: Outcome) -> list[str]:
    others = [_allclose(each) for each in TOLERANCES if not matches(case, outcome, each)]
    return [ENVELOPE] * oracle.judge(outcome).kind.is_finding + others


def _plot(points: dict[str, tuple[float, float]], path: Path) -> None:
    figure = Plot((6, 3.4), layout="constrained")
    axes = figure.subplots()
    (ours, *theirs) = ((100 * x, 100 * y) for x, y in points.values())
    axes.plot(*zip(*theirs, strict=True), "o-", color="gray", label="allclose")
    axes.plot(*ours, "*", markersize=14, label=ENVELOPE)
    for name, point in zip([*points][1:], theirs, strict=True):
        axes.annotate(name.split()[-1], point, xytext=(5, -11), textcoords="offset points")
    axes.set(xlabel="false alarms, % of correct runs", ylabel="errors of 1e-4 caught, %")
    axes.legend(loc="lower right")
    figure.savefig(path, metadata={"Date": None})
