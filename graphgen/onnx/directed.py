"""Graphs directed at an optimiser: patterns in random surroundings, and mutants of any graph."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from functools import partial
from random import Random

import numpy as np

from tensorsmith.graphgen.onnx.building.builder import Builder, Stuck
from tensorsmith.graphgen.onnx.building.composer import Composer, Expression
from tensorsmith.graphgen.onnx.building.traced import Traced
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.context import Reject
from tensorsmith.graphgen.onnx.generate import opsets_for
from tensorsmith.graphgen.onnx.graph import passes_checker
from tensorsmith.graphgen.onnx.mutation.graphs import at_the_builders_opset, enlarged, with_sizes
from tensorsmith.graphgen.onnx.mutation.mutate import mutated
from tensorsmith.graphgen.onnx.mutation.rebuilder import Rebuilder
from tensorsmith.graphgen.onnx.patterns import Pattern, patterns
from tensorsmith.graphgen.onnx.site import FIRST_OPSET_WITH_NEGATIVE_AXES
from tensorsmith.graphgen.onnx.sketches import Sketch, draw_sketch
from tensorsmith.graphgen.options import GraphOptions
from tensorsmith.graphgen.support import Support

_ATTEMPTS = 6
_SYMBOLIC_SHARE = 0.1


class DirectedGenerator:
    """Makes graphs of patterns and mutants. A method raises Reject if a few attempts all fail."""

    def __init__(
        self,
        rng: Random,
        options: GraphOptions,
        support: Support | None = None,
        max_opset: int | None = None,
    ) -> None:
        self.rng, self.options, self.support = rng, options, support
        self.opsets = opsets_for(options, max_opset)
        recent = [v for v in self.opsets if v >= FIRST_OPSET_WITH_NEGATIVE_AXES]
        self._composable = recent or self.opsets  # most patterns count an axis from the end

    def builder(self, opset: int | None = None) -> Builder:
        if opset is None:  # fusions are written for the opsets of their day, and trail the newest
            opset = min(self.rng.choices(self._composable, k=self.rng.choice((1, 2))))
        return Builder(self.rng, opset, self.options, self.support)

    def random_pattern(self, factors: Mapping[str, float]) -> Pattern:
        entries = list(patterns().values())
        return self.rng.choices(entries, [p.weight * factors.get(p.name, 1) for p in entries])[0]

    def compose(self, main: Pattern) -> Traced:
        """The pattern, now and then behind and before random nodes or another pattern."""
        for _ in range(_ATTEMPTS):
            matched = [v for v in self._composable if v <= (main.newest_opset or 0)]
            is_matched = matched and self.rng.random() < 0.7
            g = Composer(self.builder(self.rng.choice(matched) if is_matched else None))
            with suppress(Reject, Stuck), np.errstate(all="ignore"):
                self._extend(g, 0.3, None, main)
                self._extend(g, 0.35, main.attach(g), main)
                return Traced.of(g)
        raise Reject

    def sketched(self, name: str, sketch: Sketch) -> Traced:
        for _ in range(_ATTEMPTS):
            g = Composer(
                self.builder(self.rng.choice(self.opsets) if self.rng.random() < 0.3 else None)
            )
            with suppress(Reject, Stuck), np.errstate(all="ignore"):
                draw_sketch(g, sketch)
                g.story.append(name)
                return Traced.of(g)
        raise Reject

    def _extend(self, g: Composer, share: float, x: Expression | None, main: Pattern) -> None:
        """Now and then adds a pattern, or a random node on `x` or on a new input for `main`."""
        luck = self.rng.random()
        with suppress(Reject):  # half a pattern is a near miss like any other
            if luck < 0.08:
                self.random_pattern({}).attach(g)
            elif luck < share:
                g.follow(x or main.new_input(g))

    def surrounded(self, traced: Traced) -> Traced:
        """The same nodes, behind and before others."""
        traced = traced if traced.opset in self.opsets else self.adopt(traced)
        for _ in range(_ATTEMPTS):
            g = Rebuilder(self.builder(traced.opset), traced)
            with suppress(Reject, Stuck), np.errstate(all="ignore"):
                for x in (x for x in traced.draft.used_inputs() if g.chance(0.6)):
                    g.counterparts[x.name] = g.follow(Expression(g, g.counterpart(x))).value
                results = g.rebuild().outputs
                if g.chance(0.25):
                    self.random_pattern({}).attach(g)
                for y in (y for y in results if g.chance(0.6)):
                    g.follow(Expression(g, y))
                g.require(len(g.builder.draft.nodes) > len(traced.draft.nodes))
                return Traced.of(g)
        raise Reject

    def mutate(self, traced: Traced, donors: Sequence[Traced] = ()) -> Traced:
        with np.errstate(all="ignore"):
            if traced.opset not in self.opsets:
                traced = self.adopt(traced)
            traced = mutated(self.builder, traced, self.rng, donors)
            with suppress(Reject):
                while self.rng.random() < 0.4:
                    traced = mutated(self.builder, traced, self.rng, donors)
        return traced

    def adopt(self, traced: Traced) -> Traced:
        """The same graph within the operators, dtypes and opsets that are allowed."""
        opset = min(self.opsets, key=lambda allowed: abs(allowed - traced.opset))
        with suppress(Stuck), np.errstate(all="ignore"):
            return Rebuilder(self.builder(opset), traced).rebuild(at_the_builders_opset)
        raise Reject

    def padded(self, traced: Traced, nodes: int) -> Traced:
        """The graph with random nodes added, to exactly that many."""
        if len(traced.draft.nodes) > nodes:
            raise Reject
        g = Rebuilder(self.builder(traced.opset), traced)
        with suppress(Stuck), np.errstate(all="ignore"):
            shown = g.rebuild().outputs
            while (missing := nodes - len(g.builder.draft.nodes)) > 0:
                g.follow(Expression(g, g.choice(*g.builder.values)))
            g.require(missing == 0)
            return Traced.of(g, shown)
        raise Reject

    def enlarged(self, traced: Traced) -> Traced:
        options = replace(self.options, timed=True)
        for _ in range(_ATTEMPTS):
            with suppress(Reject, Stuck), np.errstate(all="ignore"):
                return enlarged(
                    partial(Builder, self.rng, traced.opset, options, self.support), traced
                )
        raise Reject

    def finish(self, traced: Traced, symbolic_share: float = _SYMBOLIC_SHARE) -> Case:
        case = traced.case()
        if self.rng.random() < (0.7 if _wants_symbols(traced) else symbolic_share):
            with suppress(Reject, Stuck), np.errstate(all="ignore"):
                case = self._with_symbols(traced, case)
        if not passes_checker(case.model):
            raise Reject
        return replace(case, reference=None) if self.options.undefined else case

    def _with_symbols(self, traced: Traced, case: Case) -> Case:
        """Makes sizes of the inputs symbolic, if the same nodes are valid at other sizes."""
        g = Rebuilder(self.builder(traced.opset), traced, repairs=False)
        inputs = traced.draft.used_inputs()
        shape = [size for size in g.choice(*inputs).array.shape if size > 1]
        sizes = shape[:2] if _wants_symbols(traced) or g.chance(0.2) else [g.choice(*shape)]
        changes = {size: g.choice(size + 1, size - 1, 2 * size) for size in sizes}
        other = with_sizes(g, changes, only_inputs=True)
        g.require(len(other.outputs) == len(traced.outputs))
        model = deepcopy(case.model)
        for info in model.graph.input:
            for dim in info.type.tensor_type.shape.dim:
                if dim.dim_value in sizes:
                    dim.dim_param = "NM"[sizes.index(dim.dim_value)]
        for info, y in zip(model.graph.output, other.outputs, strict=True):
            g.require(len(info.type.tensor_type.shape.dim) == y.array.ndim)
            for dim, now in zip(info.type.tensor_type.shape.dim, y.array.shape, strict=True):
                if dim.dim_value != now:
                    dim.Clear()
        feeds = {x.name: g.counterparts[x.name].array for x in inputs}
        reference = (*(case.reference or ()), tuple(y.array for y in other.outputs))
        return Case(model, (*case.input_sets, feeds), reference)


def _wants_symbols(traced: Traced) -> bool:
    return any(name in patterns() and patterns()[name].symbolic for name in traced.story)
