"""How far each compiler's allowances reach."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from random import Random
from typing import Any

import numpy as np

from benchmarks.figure import Figure, Figures, Setting
from benchmarks.rounding import run
from tensorsmith.backends.outcome import Outcome, Status
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.spec import BUILT_IN, Spec
from tensorsmith.formats.onnx.declared import allowances_of
from tensorsmith.graphgen.onnx.allowance import Allowance, NodeContext
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.dtypes import Array, is_float, widen
from tensorsmith.graphgen.onnx.generate import generate
from tensorsmith.graphgen.onnx.graph import Node
from tensorsmith.graphgen.onnx.reference.evaluate import Reference
from tensorsmith.graphgen.options import GraphOptions
from tensorsmith.oracles.numeric.oracle import Oracle
from tensorsmith.oracles.verdict import Kind

CRASH = Outcome(Status.CRASH, message="killed by SIGSEGV", stage="run")


class Gross(Reference):
    """The reference, but for one result, every element of which is far off."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name

    def step(self, node: Node, operands: Sequence[Any], scope: Any) -> Sequence[Any]:
        pairs = zip(node.outputs, super().step(node, operands, scope), strict=False)
        return [
            _far_off(y) if n == self.name and isinstance(y, np.ndarray) else y for n, y in pairs
        ]


def _far_off(y: Array) -> Array:
    if is_float(y.dtype):
        return np.asarray(widen(y) + np.abs(widen(y)) / 2 + 10).astype(y.dtype)
    return np.asarray(~y if y.dtype == bool else widen(y) ^ 5).astype(y.dtype)


def counts_for(
    cases: Sequence[Case], allowances: Sequence[Allowance], precision: str | None
) -> Counter[str]:
    counts = Counter[str]()
    for index, case in enumerate(cases):
        allowed = set[Node]()
        plain = Oracle(case)
        oracle = plain.allowing(*(_noting(each, allowed) for each in allowances))
        outcome = run(Gross(Random(index).choice(plain.graph.nodes).outputs[0]), case)
        for number in range(len(case.input_sets)):
            oracle.bounds(number, precision)
        counts["with an allowed node"] += bool(allowed)
        counts["crashes"] += oracle.judge(CRASH).kind != plain.judge(CRASH).kind
        if (verdict := plain.judge(outcome, precision)).kind is not Kind.WRONG:
            continue
        counts["errors"] += 1
        if oracle.judge(outcome, precision).kind is not Kind.WRONG:
            assert verdict.evidence
            counts["excused"] += 1
            counts["apart"] += allowed.isdisjoint(
                plain.graph.pruned([verdict.evidence.output]).walk()
            )
    return counts


def _noting(allowance: Allowance, allowed: set[Node]) -> Allowance:
    def error(context: NodeContext) -> Any:
        found = allowance.error(context)
        if any(
            x is not None and np.any(x) for x in (found if isinstance(found, tuple) else [found])
        ):
            allowed.add(context.call.node)
        return found

    return replace(allowance, error=error)


def excuses(setting: Setting) -> Figures:
    """One node of each random graph gets a gross error, which counts if it is `wrong` with no
    allowance. It is then judged with each compiler's, as is a crash on the same graph. An error is
    apart if its output depends on no node at which an allowance applies."""
    cases = [generate(0, index, GraphOptions()) for index in range(setting.scaled(400))]
    with Workers() as workers:
        for spec in map(Spec, BUILT_IN):
            build = workers.describe(spec)
            workers.release(spec)
            counts = counts_for(cases, allowances_of(spec, build), build.computes_as.get("float64"))
            yield Figure(
                f"{spec}: {counts['with an allowed node']} of {len(cases)} graphs get one",
                f"{counts['excused']} of {counts['errors']} errors excused, {counts['apart']} of "
                f"them apart; {counts['crashes']} crashes excused",
            )
