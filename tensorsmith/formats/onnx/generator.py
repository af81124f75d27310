"""A campaign's models: random graphs, patterns, mutants, and broken ones."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property
from random import Random

from tensorsmith.backends.build import Build
from tensorsmith.backends.compiler import compiler_of
from tensorsmith.backends.onnx_compiler import OnnxCompiler
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.spec import Spec
from tensorsmith.execute.test import Result
from tensorsmith.execute.trial import Trial
from tensorsmith.feedback.coverage import by_chance, slots_of
from tensorsmith.feedback.generator import LONGEST_STORY, Generator, NewProgram
from tensorsmith.feedback.messages import Entry, Origin, Strategy
from tensorsmith.formats.onnx.format import OnnxFormat
from tensorsmith.formats.onnx.input_search import search_boundaries
from tensorsmith.formats.onnx.siblings import Family
from tensorsmith.formats.onnx.stand_in import NodeRunner
from tensorsmith.graphgen.clues import Clues
from tensorsmith.graphgen.errors import BadInput, Unevaluable, Unrunnable
from tensorsmith.graphgen.onnx import aimed, chains
from tensorsmith.graphgen.onnx.building.builder import menu
from tensorsmith.graphgen.onnx.building.traced import Traced
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.context import Reject
from tensorsmith.graphgen.onnx.coverage import coverage_of
from tensorsmith.graphgen.onnx.derived import seeds
from tensorsmith.graphgen.onnx.derived.invalid import break_one_constraint
from tensorsmith.graphgen.onnx.directed import DirectedGenerator
from tensorsmith.graphgen.onnx.exported import as_exported
from tensorsmith.graphgen.onnx.generate import (
    DEFAULT_MAX_OPSET,
    RESTARTS,
    build,
    checked_options,
    finish,
    generate,
    opsets_for,
)
from tensorsmith.graphgen.onnx.graph import opsets_of
from tensorsmith.graphgen.onnx.patterns import patterns
from tensorsmith.graphgen.onnx.registry import fewest_nodes, lookup
from tensorsmith.graphgen.onnx.sketches import Sketch
from tensorsmith.graphgen.options import GraphOptions
from tensorsmith.graphgen.program import Program

SMALL_NODES = (1, 1, 2, 2, 3)
CHAIN_NODES = (2, 2, 3, 3, 3)
NEAR_MISSES = 9  # further siblings of a pattern, at most
SINGLE_SHARE = 0.75  # of the small graphs, which are of one operator
# On the shares of strategies. Siblings then supply the near misses, and one node costs little.
ON_A_QUICK_COMPILER: dict[str, float] = {
    **{Strategy.SMALL: 8, Strategy.PATTERN: 1.6, Strategy.NEAR_MISS: 0.12},
    **{Strategy.CHAIN: 0.4, Strategy.RANDOM: 0.5, Strategy.MUTANT: 0.2},
}
OWN_PATTERNS = 0.3  # their share of all patterns, where the compiler lists some
MEASURING = ("Shape", "Shape", "Gather", "Concat", "Reshape", "Cast", "NonZero")
AIMED_SYMBOLIC = 0.25  # the share of aimed graphs with symbolic sizes


class OnnxGenerator(Generator):
    makes_invalid = makes_chains = True
    strategy_factors = {Strategy.SMALL: 2.2, Strategy.CHAIN: 0.7, Strategy.MUTANT: 0.7}  # noqa: RUF012

    @classmethod
    def checked(cls, options: GraphOptions, spec: Spec, workers: Workers) -> GraphOptions:
        options = checked_options(options)
        newest = options.opset and workers.describe(spec).max_opset  # which starts a worker
        if newest and (options.opset or 0) > newest:
            raise BadInput(f"{spec} accepts opsets up to {newest}; lower --opset")
        if not isinstance(compiler := compiler_of(spec), OnnxCompiler):
            return options
        return replace(options, domains=compiler.domains, strings=compiler.takes_strings)

    @staticmethod
    def is_small(seed: Case) -> bool:
        return seeds.is_small(seed)

    @staticmethod
    def pieces(seed: Case, seen: set[tuple[str, ...]] | None = None) -> Iterator[Case]:
        with Workers() as workers:
            stand_in = NodeRunner(seed.model, workers, [OnnxFormat.witness])
            yield from seeds.pieces_of(seed, seen, stand_in)

    def candidates(self, strategy: str, rng: Random, index: int) -> list[NewProgram]:
        directed, candidates = self._directed(rng), []
        for number in range(self.advice.candidates):
            with suppress(Reject):
                candidates.append(self._candidate(strategy, directed, index + (number << 40)))
        if not candidates and strategy == Strategy.SMALL and not self.exact_nodes:
            return [self._random(strategy, replace(self.options, nodes=2), index)]
        return candidates or [self._random(Strategy.RANDOM, self.options, index)]

    def siblings(self, graph: NewProgram, passed: Result, rng: Random) -> Iterator[NewProgram]:
        directed, outcome = self._directed(rng), passed.outcome
        family = Family(directed, graph.source, self.tested, self.exact_nodes)
        origin = Origin(Strategy.SIBLING, graph.origin.pattern)
        # A compiler that lists no passes may have rewritten anything.
        rewrites = outcome.rewrites if self._build.passes else [""]
        rarest = min(rewrites, key=lambda name: self.tested(by_chance(name)), default=None)
        eagerness = self.advice.siblings
        count = int(self._mutants_of(graph, rarest) * min(max(eagerness, 0.6), 1.5) + rng.random())
        for accepted in outcome.outputs[:1]:
            for case, name, traits in family.restatements(accepted, rarest, eagerness, count):
                story = (*graph.story, name)[-LONGEST_STORY:]
                yield NewProgram(case, origin, slots_of(traits), story, is_a_parent=False)
        for mutant in family.mutants(count):
            with suppress(Reject):
                yield self._described(directed, mutant, origin, 0)

    def _mutants_of(self, graph: NewProgram, rewrite: str | None) -> float:
        """A pattern that fires a pass which chance seldom does is the place for near misses."""
        if self.exact_nodes or not (rewrite and graph.origin.pattern):
            return 0.3 if graph.origin.strategy == Strategy.SMALL else 1
        return 2 + NEAR_MISSES / (1 + self.tested(by_chance(rewrite)) / 16)

    def factor_on(self, strategy: str) -> float:
        is_cheap = self.advice.siblings and compiler_of(self.spec).is_quick and not self.exact_nodes
        return ON_A_QUICK_COMPILER.get(strategy, 1) if is_cheap else super().factor_on(strategy)

    def approaches(self, clues: Clues) -> dict[str, float]:
        named = aimed.named_operators(clues, self.options)
        weights = {f"operator {op}": weight for op, weight in named.items()}
        for name, ops in aimed.operators_of_patterns().items():
            weights[f"pattern {name}"] = max(0.8 * aimed.likeness(ops, named), clues.weight(name))
        for number, (name, _, sketch) in enumerate(self.sketches(Case.format)):
            likeness = aimed.likeness([op for op, *_ in sketch], named)
            weights[f"sketch {number}"] = max(likeness, clues.weight(name))
        return {name: weight for name, weight in weights.items() if weight >= aimed.LEAST_WEIGHT}

    def aimed(self, approach: str, clues: Clues, rng: Random, index: int) -> NewProgram | None:
        (kind, _, name), directed = approach.partition(" "), self._directed(rng)
        with suppress(Reject):
            if not directed.opsets:
                raise Reject
            if kind == "pattern":
                traced = directed.compose(patterns()[name])
            elif kind == "sketch":
                own = self.sketches(Case.format)[int(name)]
                traced = directed.sketched(own.name, own.sketch)
            elif lookup(name).rule and rng.random() < 0.5:
                traced = directed.sketched(name, self._chain(name, clues, rng))
            else:
                return self._among_named(name, clues, rng, index)
            with suppress(Reject):
                traced = aimed.nudged(directed, traced, clues) if rng.random() < 0.5 else traced
            return self._finished(directed, traced, Origin(Strategy.CHANGE), AIMED_SYMBOLIC)
        return None

    def nudged(self, parent: Entry, clues: Clues, rng: Random, index: int) -> NewProgram | None:
        directed = self._directed(rng)
        for traced in self._read(parent) if directed.opsets else ():
            with suppress(Reject):
                mutant = aimed.nudged(directed, traced, clues)
                return self._finished(directed, mutant, Origin(Strategy.CHANGE), AIMED_SYMBOLIC)
        return None

    def _chain(self, op: str, clues: Clues, rng: Random) -> Sketch:
        named = aimed.named_operators(clues, self.options)
        ops = [op, *rng.choices(list(named), list(named.values()), k=rng.choice((0, 1, 1, 2)))]
        rng.shuffle(ops)
        return [(each, [{"node": at - 1}] * bool(at), {}) for at, each in enumerate(ops)]

    def _among_named(self, op: str, clues: Clues, rng: Random, index: int) -> NewProgram:
        """A random graph, which has symbolic sizes, bodies and sequences as no sketch has."""
        named = aimed.named_operators(clues, self.options)
        others = rng.choices(list(named), list(named.values()), k=rng.choice((0, 0, 1, 2)))
        ops = {op, *others, *(rng.sample(MEASURING, 2) if rng.random() < 0.3 else ())}
        ops &= {*(self.options.ops or ops)}
        nodes = max(map(fewest_nodes, ops)) + rng.randrange(len(ops) + 1)
        nodes = self.options.nodes if self.exact_nodes else nodes
        try:
            options = replace(self.options, ops=tuple(sorted(ops)), nodes=nodes)
            return self._random(Strategy.CHANGE, options, index)
        except BadInput:
            raise Reject from None

    def adopted(self, seed: Program, rng: Random) -> Program | None:
        """The seed at an older opset, if it is too new for the build."""
        if not isinstance(seed, Case) or (
            opsets_of(seed.model).get("", 0) <= (self._build.max_opset or 1000)
            and seed.model.ir_version <= (self._build.max_ir_version or 1000)
        ):
            return seed
        directed, graphs = self._directed(rng), _traced([Entry.of(seed)])
        with suppress(Reject):
            return (
                directed.finish(directed.adopt(graphs[0])) if graphs and directed.opsets else None
            )
        return None

    def invalid(self, index: int, admits: Callable[[Program], bool]) -> tuple[Program, str] | None:
        case = generate(self.seed, index, self.options, self.support, self._build.max_opset)
        return break_one_constraint(case, index) if admits(case) else None

    def search_inputs(
        self, trial: Trial, passed: Result, seconds: float, rng: Random
    ) -> Result | None:
        return (
            search_boundaries(trial, passed, seconds, rng)
            if isinstance(trial.program, Case)
            else None
        )

    def _directed(self, rng: Random) -> DirectedGenerator:
        return DirectedGenerator(
            rng, replace(self.options, timed=False), self.support, self._build.max_opset
        )

    def _candidate(self, strategy: str, directed: DirectedGenerator, index: int) -> NewProgram:
        rng, pattern = directed.rng, ""
        if strategy == Strategy.RANDOM or (strategy == Strategy.SMALL and self.exact_nodes):
            return self._random(Strategy.RANDOM, self.options, index)
        if strategy == Strategy.SMALL and not self.options.ops and rng.random() < SINGLE_SHARE:
            return self._single(rng, index)
        if strategy == Strategy.SMALL:
            small = replace(self.options, nodes=rng.choice(SMALL_NODES))
            return self._random(strategy, small, index)
        if not directed.opsets:
            raise Reject
        if strategy == Strategy.CHAIN:
            length = self.options.nodes if self.exact_nodes else rng.choice(CHAIN_NODES)
            traced = chains.chain(directed, self._matched, length, self.tested)
            return self._finished(directed, traced, Origin(strategy))
        is_a_pattern, own = (
            strategy in (Strategy.PATTERN, Strategy.NEAR_MISS),
            self.sketches(Case.format),
        )
        if is_a_pattern and own and rng.random() < OWN_PATTERNS:
            pattern, _, sketch = rng.choice(own)
            traced = directed.sketched(pattern, sketch)
        elif is_a_pattern:
            main = directed.random_pattern(self.advice.patterns)
            traced, pattern = directed.compose(main), main.name
        elif graphs := self._parents if strategy == Strategy.MUTANT else self._seeds:
            traced = rng.choice(graphs)
        else:
            raise Reject
        if self.exact_nodes and len(traced.draft.nodes) > self.options.nodes + 1:
            raise Reject  # no mutation is likely to bring it down to size
        if strategy == Strategy.SURROUNDED:
            traced = directed.surrounded(traced)
        elif strategy != Strategy.PATTERN:
            traced = directed.mutate(traced, [*self._parents, *self._seeds])
        return self._finished(directed, traced, Origin(strategy, pattern))

    def _single(self, rng: Random, index: int) -> NewProgram:
        """An operator is drawn the more often, the more operands and attributes it has."""
        (op,) = rng.choices(*self._intricate)
        if self.support and rng.random() > self.support.chance_of(op):
            raise Reject
        try:
            options = replace(self.options, ops=(op,), nodes=fewest_nodes(op))
            return self._random(Strategy.SMALL, options, index, restarts=1)
        except BadInput:
            raise Reject from None

    def _finished(
        self, directed: DirectedGenerator, traced: Traced, origin: Origin, *symbolic_share: float
    ) -> NewProgram:
        if self.exact_nodes and len(traced.draft.nodes) != self.options.nodes:
            traced = directed.padded(traced, self.options.nodes)
        if self.options.timed:
            traced = directed.enlarged(traced)
        return self._described(directed, traced, origin, *symbolic_share)

    def _described(
        self, directed: DirectedGenerator, traced: Traced, origin: Origin, *symbolic_share: float
    ) -> NewProgram:
        story = traced.story[-LONGEST_STORY:]
        coverage = [*coverage_of(traced.draft), *(f"{story[0]}, {step}" for step in story)]
        if origin.strategy == Strategy.CHAIN:
            coverage += chains.traits_of([node.op for node in traced.draft.nodes])
        case = self._exported(directed.finish(traced, *symbolic_share), directed.rng)
        return NewProgram(case, origin, slots_of(coverage), story, source=traced)

    def _random(
        self, strategy: str, options: GraphOptions, index: int, restarts: int = RESTARTS
    ) -> NewProgram:
        builder = build(self.seed, index, options, self.support, self._build.max_opset, restarts)
        draft, case = builder.draft, finish(builder)
        source = Traced(builder.opset, draft, [draft.values[name] for name in case.output_names])
        case, slots = self._exported(case, builder.rng), slots_of(coverage_of(draft))
        return NewProgram(
            case, Origin(strategy), slots, is_a_parent=not builder.has_strings, source=source
        )

    def _exported(self, case: Case, rng: Random) -> Case:
        """A compiler that is given our translation never sees the file."""
        compiler = compiler_of(self.spec)
        if compiler.translation_level or self.options.timed:
            return case
        rejected = compiler.rejects if isinstance(compiler, OnnxCompiler) else ()
        return as_exported(case, rng, rejected, not (self.exact_nodes or self.options.ops))

    @cached_property
    def _build(self) -> Build:
        build = self.workers.describe(self.spec)
        return build.within(self.workers.describe(self.baseline)) if self.baseline else build

    @cached_property
    def _intricate(self) -> tuple[list[str], list[float]]:
        options = self.options
        opset = max(opsets_for(options, self._build.max_opset), default=DEFAULT_MAX_OPSET)
        weights = {
            entry.name: (len(schema.inputs) + len(schema.attributes)) ** 1.2
            for entry, schema in menu(opset, (), options.domains, options.strings)[0]
            if entry.name not in options.excluded_ops
        }
        return list(weights), list(weights.values())

    @cached_property
    def _matched(self) -> list[str]:
        """With the operators of the patterns that the compiler lists, or else those asked for."""
        own = {op for each in self.sketches(Case.format) for op, *_ in each.sketch}
        ops = self.options.ops or (*chains.MATCHED, *sorted(own))
        return [op for op in ops if op not in self.options.excluded_ops] or [*ops]

    @cached_property
    def _read(self) -> Callable[[Entry], list[Traced]]:
        """A parent is mutated many times in a batch."""
        return cache(lambda entry: _traced([entry]))

    @cached_property
    def _parents(self) -> list[Traced]:
        return _traced(self.parents(Strategy.MUTANT, Case.format))

    @cached_property
    def _seeds(self) -> list[Traced]:
        return _traced(self.parents(Strategy.SEED, Case.format))


def _traced(entries: Sequence[Entry]) -> list[Traced]:
    graphs = []
    for entry in entries:
        with suppress(Unevaluable, Unrunnable):
            graphs.append(Traced.read(Case.unpack(*entry[:2]), entry.story))
    return [traced for traced in graphs if traced.draft.nodes]
