"""The oracle's false alarms and misses, beside those of `allclose`.

python -m benchmarks.oracle [alarms|planted]... [--graphs N] [--seed S]
"""

import argparse
from collections import Counter
from random import Random

import numpy as np

from backends.outcome import Outcome, Status
from benchmarks.rounding import CORRECT, Spoilt, run
from graphgen.case import Case
from graphgen.dtypes import FLOAT32, widen
from graphgen.generate import generate
from graphgen.options import GraphOptions
from graphgen.reference.evaluate import trace
from oracles.compare import close
from oracles.oracle import Oracle
from oracles.verdict import Kind


def matches(case: Case, outcome: Outcome, tolerance: float) -> bool:
    """`allclose` on every output, with ten times the tolerance for the 16-bit floats."""
    return outcome.status is Status.RAN and all(
        y.shape == e.shape
        and np.allclose(widen(y), widen(e), *[tolerance * (10 if e.itemsize == 2 else 1)] * 2)
        for outputs, expected in zip(outcome.outputs, case.reference or (), strict=True)
        for y, e in zip(outputs, expected, strict=True)
    )


def alarms(graphs: int, seed: int) -> None:
    counts: dict[str, Counter[str]] = {name: Counter() for name in CORRECT}
    for index in range(graphs):
        case = generate(seed, index, GraphOptions())
        oracle = Oracle(case)
        for name, backend in CORRECT.items():
            outcome = run(backend(index), case)
            verdict = oracle.judge(outcome)
            counts[name].update([verdict.kind, *["allclose"] * (not matches(case, outcome, 1e-3))])
            if verdict.kind.is_finding:
                counts[name]["envelope"] += 1
                print(f"  graph {index}, {name}: {verdict.title}", flush=True)
    for name, count in counts.items():
        print(
            f"{name}, {graphs} graphs: {count['envelope']} alarms by the envelope "
            f"({count[Kind.UNDECIDED]} undecided, {count[Kind.SPECIAL]} special), "
            f"{count['allclose']} by allclose at 1e-3"
        )


def planted(graphs: int, seed: int) -> None:
    counts: dict[str, Counter[str]] = {"at all": Counter(), "by more than 4 ulp": Counter()}
    for index in range(graphs):
        case = generate(seed, index, GraphOptions(dtypes=("float32",)))
        values = trace(case.model, case.input_sets[0])
        names = [node.output[0] for node in case.model.graph.node if node.op_type != "Constant"]
        names = [name for name in names if name and values[name].dtype == FLOAT32]
        outcome = run(Spoilt(Random(index).choice(names or [""]), 1e-4), case)
        if matches(case, outcome, 0):
            continue
        caught = {
            "graphs": 1,
            "envelope": Oracle(case).judge(outcome).kind.is_finding,
            "allclose": not matches(case, outcome, 1e-3),
        }
        counts["at all"].update(caught)
        # A normalisation cancels a relative error, and leaves only another rounding.
        runs = zip(outcome.outputs, case.reference or (), strict=False)
        if (
            not all(close(y, e) for pair in runs for y, e in zip(*pair, strict=True))
            or caught["envelope"]
        ):
            counts["by more than 4 ulp"].update(caught)
    for how, count in counts.items():
        print(
            f"an error of 1e-4 in one float32 node changed an output {how} in {count['graphs']} "
            f"of {graphs} graphs: the envelope caught {count['envelope'] / count['graphs']:.1%}, "
            f"allclose at 1e-3 {count['allclose'] / count['graphs']:.1%}"
        )


FIGURES = {alarms: 20_000, planted: 2_000}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("figures", nargs="*")
    parser.add_argument("--graphs", type=int)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    for figure, graphs in FIGURES.items():
        if figure.__name__ in arguments.figures or not arguments.figures:
            figure(arguments.graphs or graphs, arguments.seed)


if __name__ == "__main__":
    main()
