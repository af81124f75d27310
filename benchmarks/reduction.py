"""How well known bugs are reduced and blamed, once they are buried in generated nodes."""

import statistics
import time
from collections import Counter
from collections.abc import Collection, Iterator
from copy import deepcopy
from dataclasses import dataclass
from itertools import count, islice
from random import Random

import onnx

from benchmarks.figure import Figure, Figures, Setting
from benchmarks.known import Bug, known_bugs
from tensorsmith.backends.outcome import Outcome
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.spec import Spec
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.symptom import symptom
from tensorsmith.execute.test import Result
from tensorsmith.execute.trial import Trial
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.onnx.building.builder import Builder
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.cut import recorded_values
from tensorsmith.graphgen.onnx.files.reading import read_case
from tensorsmith.graphgen.onnx.generate import OLDEST_USUAL_OPSET, choose_outputs
from tensorsmith.graphgen.onnx.graph import opsets_of
from tensorsmith.graphgen.onnx.values import Value
from tensorsmith.graphgen.options import GraphOptions
from tensorsmith.graphgen.program import Program
from tensorsmith.triage.dedup.ids import operators
from tensorsmith.triage.diagnosis import diagnose
from tensorsmith.triage.tester import Budget, Tester

ADDED_NODES = MOST_GROWTHS = 40
STEP = 4


class CountingWorkers(Workers):
    def __init__(self) -> None:
        super().__init__()
        self.compiles = Counter[str]()  # by compiler

    def run(self, program: Program, spec: Spec, fresh: bool = False, **how: bool) -> Outcome:
        self.compiles[spec.compiler] += 1
        return super().run(program, spec, fresh, **how)


@dataclass
class Row:
    is_small: bool
    is_blamed: bool | None  # None: its culprit is not a pass
    seconds: float
    compiles: int
    nodes: tuple[int, int]  # before and after


def grow(case: Case, nodes: int, seed: int) -> Case:
    """The case buried in `nodes` more, which feed on its inputs and outputs. Those stay outputs."""
    graph, opset = case.model.graph, opsets_of(case.model)[""]
    if opset < OLDEST_USUAL_OPSET:
        raise BadInput(f"nodes can be generated from opset {OLDEST_USUAL_OPSET} on, not at {opset}")
    known = recorded_values(case)
    builder = Builder(Random(f"grow/{seed}"), opset, GraphOptions(nodes))
    builder.symbols.enabled = False
    builder.draft.prefix = "grown_"
    while any(name.startswith(builder.draft.prefix) for name in known):
        builder.draft.prefix += "_"
    for name in dict.fromkeys([*case.input_names, *case.output_names]):
        array = known[name].array
        builder.draft.values[name] = value = Value(name, array, array.shape, uses=1)
        builder.values.append(value)
    builder.grow(nodes)
    inputs = builder.draft.used_inputs()
    model = deepcopy(case.model)
    builder.draft.finish(inputs, choose_outputs(builder, []), model.graph)
    model.graph.name = graph.name
    return Case(model, ({**case.input_sets[0], **{x.name: x.array for x in inputs}},))


def extended(case: Case, nodes: int, spec: Spec, seeds: Iterator[int], workers: Workers) -> Case:
    """Grown a little at a time, by nodes that pass the compiler's dry run."""
    wanted, before = case.node_count + nodes, workers.dry_run(case, spec).status
    for seed in islice(seeds, 5 * nodes):
        if case.node_count == wanted:
            break
        grown = grow(case, min(STEP, wanted - case.node_count), seed)
        case = grown if workers.dry_run(grown, spec).status is before else case
    return case


def bury(result: Result, nodes: int, healthy: Spec | None, workers: Workers) -> Result:
    """Any growth that brings in another failure is taken back."""
    wanted, step, seeds = result.program.node_count + nodes, nodes, count()
    for _ in range(MOST_GROWTHS):
        if not (missing := wanted - result.program.node_count):
            break
        case = extended(
            Case.unpack(*result.program.pack()), min(step, missing), result.spec, seeds, workers
        )
        trial = Trial(case, workers)
        grown = NUMERIC.test(trial, result.spec)
        if symptom(grown) == symptom(result) and not (
            healthy and NUMERIC.test(trial, healthy).is_hit
        ):
            result = grown
        else:
            step = max(STEP, step // 2)
    return result


def hide(result: Result, names: Collection[str], workers: Workers) -> Result:
    """Let the bug show only through the nodes that were added, if it still does."""
    model = onnx.ModelProto.FromString(result.program.serialized)
    read = {name for node in model.graph.node for name in node.input}
    for value in [v for v in model.graph.output if v.name in names and v.name in read]:
        model.graph.output.remove(value)
    hidden = NUMERIC.test(Trial(Case(model, result.program.input_sets), workers), result.spec)
    return hidden if symptom(hidden) == symptom(result) else result


def measure(bug: Bug, workers: CountingWorkers) -> Row | None:
    """None if it is no finding, or its opset is too old for nodes to be added."""
    spec, label = bug.spec, bug.label
    own = NUMERIC.test(Trial(case := read_case(bug.folder), workers), spec)
    if not own.verdict.kind.is_finding or opsets_of(case.model)[""] < OLDEST_USUAL_OPSET:
        return None
    healthy = spec.at(label["passes_at"]) if "passes_at" in label else None
    buried = hide(bury(own, ADDED_NODES, healthy, workers), case.output_names, workers)
    workers.compiles, started = Counter(), time.monotonic()
    found = diagnose(buried, Tester(workers, (), Budget(600)))
    passes = {*workers.describe(spec).passes, *(spec.get("passes") or "").split("+")}
    return Row(
        found.result.program.node_count <= case.node_count + 1
        and not set(operators(found.result.program)).isdisjoint(operators(case)),
        found.culprit.name == label["culprit"] if label["culprit"] in passes else None,
        time.monotonic() - started,
        workers.compiles[spec.compiler],
        (buried.program.node_count, found.result.program.node_count),
    )


def reduction(setting: Setting) -> Figures:
    """Each bug in `tests/cases` gets 40 more nodes, beside and behind it. It counts as reduced if
    it comes back to within one node of its own size, with one of its own operators."""
    for compiler in ("onnxruntime", "tvm"):
        bugs = known_bugs(compiler)
        with CountingWorkers() as workers:
            measured = filter(None, (measure(bug, workers) for bug in bugs))
            rows = list(islice(measured, setting.scaled(len(bugs))))
        blamed = [row.is_blamed for row in rows if row.is_blamed is not None]
        costs = [(*row.nodes, row.seconds, row.compiles) for row in rows]
        before, after, seconds, compiles = map(statistics.median, zip(*costs, strict=True))
        yield Figure(f"{compiler}: reduced", f"{sum(row.is_small for row in rows)} of {len(rows)}")
        yield Figure("median nodes", f"{after:g}", f"buried: {before:g}")
        yield Figure("median cost", f"{seconds:.1f} s, {compiles:g} compiles")
        yield Figure("culprits that are a pass, named rightly", f"{sum(blamed)} of {len(blamed)}")
