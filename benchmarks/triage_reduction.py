"""How well are known bugs reduced and blamed, once buried in generated nodes?

    python benchmarks/triage_reduction.py CASES [--nodes 40]

CASES holds text folders, at any depth, each with a case.json that gives its `backend`, `level`,
`passes` and `culprit`.
"""

import argparse
import json
import statistics
import time
from collections import Counter
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path

import onnx

from backends.pool import Workers
from backends.spec import parse_spec
from graphgen.case import Case
from graphgen.errors import BadInput
from graphgen.files.reading import read_case
from graphgen.generate import grow
from tensorsmith.triage.lab import Budget, Lab
from tensorsmith.triage.pipeline import diagnose
from tensorsmith.triage.signature import operators
from tensorsmith.trials.symptom import symptom
from tensorsmith.trials.trial import Trial

MOST_GROWTHS = 40
STEP = 4


class CountingWorkers(Workers):
    def __init__(self):
        super().__init__()
        self.compiles = Counter()  # by compiler

    def run(self, case, spec, fresh=False):
        self.compiles[spec.compiler] += 1
        return super().run(case, spec, fresh)


@dataclass
class Row:
    is_small: bool
    is_blamed: bool | None  # None: its culprit is not a pass
    seconds: float
    compiles: int


def spec_of(label):
    passes = "+".join(p if isinstance(p, str) else p[0] for p in label.get("passes", []))
    keys = f",passes={passes}" * bool(passes) + ",dynamic=true" * label.get("dynamic", False)
    return parse_spec(f"{label['backend']}:{label['level']}{keys}")


def extended(case, nodes, spec, seeds, workers):
    """Grown a little at a time, by nodes that pass the compiler's cheap screening."""
    wanted, before = case.node_count + nodes, workers.screen(case, spec).status
    for seed in islice(seeds, 5 * nodes):
        if case.node_count == wanted:
            break
        grown = grow(case, min(STEP, wanted - case.node_count), seed)
        case = grown if workers.screen(grown, spec).status is before else case
    return case


def bury(result, nodes, healthy, workers):
    """Any growth that brings in another failure is taken back."""
    wanted, step, seeds = result.case.node_count + nodes, nodes, count()
    for _ in range(MOST_GROWTHS):
        if not (missing := wanted - result.case.node_count):
            break
        case = extended(result.case, min(step, missing), result.spec, seeds, workers)
        trial = Trial(case, workers)
        grown = trial.test(result.spec)
        if symptom(grown) == symptom(result) and not (healthy and trial.test(healthy).is_hit):
            result = grown
        else:
            step = max(STEP, step // 2)
    return result


def hide(result, names, workers):
    """Let the bug show only through the nodes that were added, if it still does."""
    model = onnx.ModelProto.FromString(result.case.serialized)
    read = {name for node in model.graph.node for name in node.input}
    for value in [v for v in model.graph.output if v.name in names and v.name in read]:
        model.graph.output.remove(value)
    hidden = Trial(Case(model, result.case.input_sets), workers).test(result.spec)
    return hidden if symptom(hidden) == symptom(result) else result


def measure(folder, label, nodes, workers):
    spec = spec_of(label)
    own = Trial(read_case(folder), workers).test(spec)
    if not own.verdict.kind.is_finding:
        print(f"{folder.name:46} not detected: {own.verdict.kind}")
        return None
    healthy = spec.at(label["passes_at"]) if "passes_at" in label else None
    buried = hide(bury(own, nodes, healthy, workers), own.case.output_names, workers)
    workers.compiles, started = Counter(), time.monotonic()
    found = diagnose(buried, Lab(workers, (), Budget(600)))
    passes = {*workers.describe(spec).passes, *(spec.get("passes") or "").split("+")}
    row = Row(
        found.result.case.node_count <= own.case.node_count + 1
        and not set(operators(found.result.case)).isdisjoint(operators(own.case)),
        found.culprit.name == label["culprit"] if label["culprit"] in passes else None,
        time.monotonic() - started,
        workers.compiles[spec.compiler],
    )
    sizes = f"{own.case.node_count} -> {buried.case.node_count} -> {found.result.case.node_count}"
    misses = " MISSED" * (not row.is_small) + " MISBLAMED" * (row.is_blamed is False)
    print(
        f"{folder.name:46} {sizes:14} {row.seconds:5.1f} s {row.compiles:4} compiles  "
        f"{found.culprit.name}{misses}",
        flush=True,
    )
    return row


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--nodes", type=int, default=40)
    arguments = parser.parse_args()
    rows = {}
    with CountingWorkers() as workers:
        for path in sorted(arguments.cases.rglob("case.json")):
            label = json.loads(path.read_text())
            try:
                if row := measure(path.parent, label, arguments.nodes, workers):
                    rows.setdefault(label["backend"], []).append(row)
            except BadInput as error:
                print(f"{path.parent.name:46} skipped: {error}")
    for backend, its in rows.items():
        blamed = [row.is_blamed for row in its if row.is_blamed is not None]
        print(
            f"{backend}: {sum(row.is_small for row in its)} of {len(its)} within one node; "
            f"median {statistics.median(row.seconds for row in its):.1f} s and "
            f"{statistics.median(row.compiles for row in its):.0f} compiles; "
            f"{sum(blamed)} of {len(blamed)} passes named"
        )


if __name__ == "__main__":
    main()
