"""A campaign's Relax programs."""

from dataclasses import replace
from random import Random

from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.spec import Spec
from tensorsmith.feedback.coverage import slots_of
from tensorsmith.feedback.generator import Candidate, Generator
from tensorsmith.feedback.messages import Origin, Strategy
from tensorsmith.graphgen.options import GraphOptions
from tensorsmith.graphgen.relax.generate import checked_options, generate

SMALL_NODES = (1, 2, 3, 4)


class RelaxGenerator(Generator):
    """Its patterns are among its random bindings, and it mutates nothing."""

    @classmethod
    def checked(cls, options: GraphOptions, spec: Spec, workers: Workers) -> GraphOptions:
        generate(0, 0, replace(options := checked_options(options), nodes=1))
        return options

    def candidates(self, strategy: str, rng: Random, index: int) -> list[Candidate]:
        is_small = not self.exact_nodes and rng.random() < 0.4
        options = replace(self.options, nodes=rng.choice(SMALL_NODES)) if is_small else self.options
        program = generate(self.seed, index, options)
        origin = Origin(Strategy.SMALL if is_small else Strategy.RANDOM)
        return [Candidate(program, origin, slots_of([f"R.{x.op}" for x in program.operations]))]
