"""A campaign's Relax programs."""

from contextlib import suppress
from dataclasses import replace
from random import Random

from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.spec import Spec
from tensorsmith.feedback.coverage import slots_of
from tensorsmith.feedback.generator import LONGEST_STORY, MUTATING, Generator, NewProgram
from tensorsmith.feedback.messages import Origin, Strategy
from tensorsmith.formats.relax.edits import ModuleEditor
from tensorsmith.formats.relax.reading import as_read
from tensorsmith.graphgen.clues import Clues
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.options import GraphOptions
from tensorsmith.graphgen.program import Program
from tensorsmith.graphgen.relax.generate import MOST_NODES, checked_options, generate
from tensorsmith.graphgen.relax.mutate import mutated
from tensorsmith.graphgen.relax.program import INPUTS_FILE, RelaxProgram
from tensorsmith.graphgen.relax.registry import operators
from tensorsmith.graphgen.relax.syntax import InvalidRelax

SMALL_NODES = (1, 2, 3, 4)
STRUCTURES_IN_A_PATTERN = 0.7


class RelaxGenerator(Generator):
    """Its patterns are the structures that Relax's passes look for."""

    other_files = (INPUTS_FILE,)
    strategy_factors = {Strategy.RANDOM: 4, Strategy.SMALL: 3}  # noqa: RUF012

    @classmethod
    def checked(cls, options: GraphOptions, spec: Spec, workers: Workers) -> GraphOptions:
        generate(0, 0, replace(options := checked_options(options), nodes=1))
        return options

    def candidates(self, strategy: str, rng: Random, index: int) -> list[NewProgram]:
        story: tuple[str, ...] = ()
        if strategy not in MUTATING:
            program = self._new(strategy, rng, index)
        elif parents := self.parents(strategy, RelaxProgram.format):
            entry = rng.choice(parents)
            program, story = self._parent(RelaxProgram.unpack(*entry[:2])), entry.story
        else:
            return self.candidates(Strategy.RANDOM, rng, index)
        most = max(self.options.nodes, program.node_count) if self.exact_nodes else MOST_NODES
        for _ in range(rng.choice((1, 1, 2, 3)) * (strategy in (*MUTATING, Strategy.NEAR_MISS))):
            with suppress(InvalidRelax):
                child, mutation = mutated(program, rng, self.options)
                if child.node_count <= most:
                    program, story = child, (*story, mutation)[-LONGEST_STORY:]
        ops = [f"R.{each.op}" for each in program.operations]
        features = [*ops, *(f"{op} after {step}" for step in story[-1:] for op in ops)]
        return [NewProgram(program, Origin(strategy), slots_of(features), story)]

    def approaches(self, clues: Clues) -> dict[str, float]:
        allowed = {*(self.options.ops or operators())} - {*self.options.excluded_ops}
        made = sorted(name for name in allowed if operators()[name].make)
        weights = {name: 0.7 * clues.weight(name.rpartition(".")[2]) for name in made}
        return {name: weight for name, weight in weights.items() if weight >= 0.1}

    def aimed(self, approach: str, clues: Clues, rng: Random, index: int) -> NewProgram | None:
        named = self.approaches(clues)
        ops = {approach, *rng.choices(list(named), list(named.values()), k=rng.choice((0, 0, 1)))}
        nodes = self.options.nodes if self.exact_nodes else rng.choice(SMALL_NODES)
        with suppress(BadInput):
            program = generate(
                self.seed, index, replace(self.options, ops=(*sorted(ops),), nodes=nodes)
            )
            return NewProgram(program, Origin(Strategy.CHANGE), slots_of([]))
        return None

    def _parent(self, program: RelaxProgram) -> RelaxProgram:
        """A user's module is mutated if it can be written as we would."""
        if not program.is_own and (read := as_read(program, self.workers, self.spec)).tree:
            (editor := ModuleEditor(read)).drop_attributes()
            if (plain := editor.finish()).is_own:
                return plain
        return program

    def adopted(self, seed: Program, rng: Random) -> Program | None:
        assert isinstance(seed, RelaxProgram)
        with suppress(BadInput):
            as_read(seed, self.workers, self.spec)
            return seed
        return None

    def _new(self, strategy: str, rng: Random, index: int) -> RelaxProgram:
        is_small = strategy != Strategy.RANDOM and not self.exact_nodes
        options = replace(self.options, nodes=rng.choice(SMALL_NODES)) if is_small else self.options
        if strategy in (Strategy.PATTERN, Strategy.NEAR_MISS):
            return generate(self.seed, index, options, STRUCTURES_IN_A_PATTERN)
        return generate(self.seed, index, options)
