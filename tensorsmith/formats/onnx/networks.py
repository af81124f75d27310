"""Judging a network that the envelope cannot bound: as a whole, and then piece by piece."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from tensorsmith.backends.outcome import Outcome, Status
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.spec import Spec
from tensorsmith.formats.onnx.exposure import run_exposed
from tensorsmith.formats.onnx.stand_in import NodeRunner
from tensorsmith.graphgen.onnx import stretches
from tensorsmith.graphgen.onnx.case import Tensors
from tensorsmith.graphgen.onnx.dtypes import Array, is_float
from tensorsmith.graphgen.onnx.graph import Node
from tensorsmith.oracles.numeric.noise import DECLARED
from tensorsmith.oracles.numeric.normwise import Normwise
from tensorsmith.oracles.numeric.oracle import Oracle
from tensorsmith.oracles.verdict import Kind, Verdict
from tensorsmith.wording import counted


class NetworkJudge:
    """`stand_ins` run the nodes that the reference lacks; the first that can is used."""

    def __init__(
        self,
        oracle: Oracle,
        oracle_for: Callable[[Spec], Oracle],
        workers: Workers,
        stand_ins: Sequence[Spec],
    ) -> None:
        self._oracle_for = oracle_for
        self.case, self.graph, self.workers = oracle.case, oracle.graph, workers
        self.runner = NodeRunner(self.case.model, workers, stand_ins)
        self._wholes: dict[object, Normwise] = {}
        self._limits: dict[object, dict[str, float]] = {}

    @cached_property
    def layers(self) -> list[Node]:
        return stretches.layers(self.graph)

    def verdict(self, outcome: Outcome, spec: Spec, loose: Collection[str]) -> Verdict:
        """Of the outputs in `loose`. Its share counts the others as judged."""
        sizes, judged = dict.fromkeys(self.case.output_names, 0), set[str]()
        for number, outputs in enumerate(outcome.outputs):
            actual = dict(zip(self.case.output_names, outputs, strict=True))
            sizes = {name: size + actual[name].size for name, size in sizes.items()}
            verdicts = self._whole(number, spec).judge({n: actual[n] for n in loose}, number)
            if wrong := _first_wrong(verdicts):
                return self._with_stand_ins(wrong)
            judged.update(name for name, verdict in verdicts.items() if verdict.kind is Kind.OK)
        ways = ["as a whole"] * bool(judged)
        if pieces := self.in_pieces(spec):
            if wrong := _first_wrong(pieces):
                return self._with_stand_ins(wrong)
            passed = [name for name, verdict in pieces.items() if verdict.kind is Kind.OK]
            judged.update(passed)
            ways += [f"in {counted(len(passed), 'piece')}"] * bool(passed)
        unjudged = sum(sizes[name] for name in loose if name not in judged)
        share = 1 - unjudged / max(sum(sizes.values()), 1)
        if not (share and ways) or self._stands_in_for_all(spec):
            return Verdict(Kind.UNDECIDED)
        note = f"judged by norms, {' and '.join(ways)}"
        return self._with_stand_ins(Verdict(Kind.OK, note=note, judged=share))

    def expected(self, input_set: int, spec: Spec) -> tuple[Array, ...]:
        """The reference's outputs, with its stand-ins; none if any is missing."""
        values, names = self._whole(input_set, spec).reference, self.graph.outputs
        return tuple(values[name] for name in names) if values.keys() >= set(names) else ()

    def in_pieces(self, spec: Spec) -> dict[str, Verdict]:
        """By each stretch's last tensor, in the graph's order, on the first input set."""
        verdicts: dict[str, Verdict] = {}
        for cuts in self._cuts(spec):
            verdicts |= self._stretches(cuts, spec)
            if _first_wrong(verdicts):
                break
        return {n: verdicts[n] for node in self.graph.nodes for n in node.outputs if n in verdicts}

    def _cuts(self, spec: Spec) -> Iterator[list[str]]:
        """Few at first, which leaves the fusions in; then many, which shows smaller errors."""
        if len(self.layers) < 2:
            return
        values, outputs = self._whole(0, spec).reference, set(self.graph.outputs)
        results = {name for node in self.layers for name in node.outputs}
        for names in self._candidates:
            # A quantised operand means nothing apart from the zero point that was found with it.
            yield [
                name
                for name in names
                if name in values and name not in outputs
                if name in results or is_float(values[name].dtype)
            ]

    @cached_property
    def _candidates(self) -> list[list[str]]:
        is_long = len(self.graph.nodes) > 4 * stretches.BLOCKS
        blocks = [stretches.between_blocks(self.graph)] if is_long else []
        return [*blocks, stretches.around_layers(self.graph)]

    def _stretches(self, cuts: list[str], spec: Spec) -> dict[str, Verdict]:
        values, names = self._whole(0, spec).reference, [*self.case.output_names, *cuts]
        outcome = run_exposed(self.case, {name: values[name] for name in cuts}, spec, self.workers)
        if outcome.status is not Status.RAN or len(outcome.outputs[0]) != len(names):
            return {}
        actual = dict(zip(names, outcome.outputs[0], strict=True))
        pieces, key = self._normwise(0, names, actual, spec), (*cuts, *self._terms(spec))
        verdicts = pieces.judge(actual, 0, self._limits.get(key))
        if key not in self._limits and not _first_wrong(verdicts):
            self._limits[key] = pieces.limits()
        note = "its stretch was judged from the back end's own inputs to it"
        return {
            name: replace(v, note="; ".join(filter(None, [v.note, note])))
            for name, v in verdicts.items()
        }

    def _whole(self, input_set: int, spec: Spec) -> Normwise:
        if (key := (input_set, *self._terms(spec))) not in self._wholes:
            inner = [name for names in self._candidates for name in names if not input_set]
            self._wholes[key] = self._normwise(input_set, [*self.graph.outputs, *inner], {}, spec)
        return self._wholes[key]

    def _normwise(self, input_set: int, names: list[str], given: Tensors, spec: Spec) -> Normwise:
        declared = DECLARED[spec.precision] if spec.precision else None
        inputs, allowed = self.case.input_sets[input_set], self._oracle_for(spec).allowed
        return Normwise(self.graph, inputs, names, given, declared, self.runner, allowed=allowed)

    def _terms(self, spec: Spec) -> tuple[object, ...]:
        """All of a SPEC that its limits depend on."""
        return spec.precision, self._oracle_for(spec)

    def _stands_in_for_all(self, spec: Spec) -> bool:
        return all(self.runner.used.get(node.op) == spec for node in self.graph.nodes)

    def _with_stand_ins(self, verdict: Verdict) -> Verdict:
        notes = [verdict.note]
        for spec in dict.fromkeys(self.runner.used.values()):
            ops = ", ".join(op for op, used in self.runner.used.items() if used == spec)
            notes.append(f"no reference for {ops}: {spec} stood in")
        return replace(verdict, note="; ".join(filter(None, notes)))


def _first_wrong(verdicts: dict[str, Verdict]) -> Verdict | None:
    return next((verdict for verdict in verdicts.values() if verdict.kind is Kind.WRONG), None)
