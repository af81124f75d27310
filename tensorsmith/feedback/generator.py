"""What makes a campaign's programs, in one format."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Any, ClassVar

from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.spec import Spec
from tensorsmith.backends.worker.driver import OwnPattern
from tensorsmith.execute.test import Result
from tensorsmith.execute.trial import Trial
from tensorsmith.feedback.coverage import Slots
from tensorsmith.feedback.levels import CheapLevel
from tensorsmith.feedback.messages import Advice, Draw, Entry, Origin, Strategy
from tensorsmith.graphgen.clues import Clues
from tensorsmith.graphgen.options import GraphOptions
from tensorsmith.graphgen.program import Program
from tensorsmith.graphgen.support import Support

LONGEST_STORY = 4
MUTATING = (Strategy.MUTANT, Strategy.SEED, Strategy.SURROUNDED)


@dataclass(frozen=True)
class NewProgram:
    program: Program
    origin: Origin
    slots: Slots  # of its features, in the coverage table
    story: tuple[str, ...] = ()
    seconds: float = 0.0  # that it took to make
    draw: Draw | None = None  # its parent's, if it is to be tested as that was
    aim: tuple[int, str] | None = None  # the changed place that it is for, and the approach
    is_a_parent: bool = True  # whether it can be mutated
    source: Any = None  # what its generator makes siblings of


@dataclass
class Generator(ABC):
    """For one batch on one back end. A program depends only on these fields and its index."""

    share: ClassVar[float] = 1  # of the programs, against the other formats of a back end
    strategy_factors: ClassVar[Mapping[str, float]] = {}  # on the shares that it is advised
    cheap_levels: ClassVar[Mapping[str, CheapLevel]] = {}  # that it has programs of their own for
    has_a_worker: ClassVar[bool] = False  # of the compiler, which writes its programs
    makes_invalid: ClassVar[bool] = False
    checks_directly: ClassVar[bool] = False  # so that it has the strategy `direct`
    makes_chains: ClassVar[bool] = False  # likewise `chain`
    other_files: ClassVar[tuple[str, ...]] = ()  # that a generated CASE holds beside its program

    advice: Advice
    seed: int
    options: GraphOptions
    exact_nodes: bool  # or else only the random programs have `options.nodes`
    support: Support
    spec: Spec
    workers: Workers
    focus: tuple[str, ...] = ()  # the passes that its programs should fire
    baseline: Spec | None = None  # which should be able to load them too
    patterns: Sequence[OwnPattern] = ()  # that the compiler lists
    tested: Callable[[str], int] = lambda trait: 0  # how often the campaign has met a feature

    @classmethod
    @abstractmethod
    def checked(cls, options: GraphOptions, spec: Spec, workers: Workers) -> GraphOptions:
        """The user's options in this format's own spelling. Raises BadInput if it lacks one."""

    @staticmethod
    def writer(spec: Spec, baseline: Spec | None) -> Spec:
        """The build to ask what is valid. A broken one would reject what shows its fault."""
        return (
            baseline
            if baseline and baseline.name == spec.name and spec.gpu == baseline.gpu
            else spec
        )

    @staticmethod
    def is_small(seed: Any) -> bool:
        """Whether a campaign can afford to test a user's program whole."""
        return True

    @staticmethod
    def pieces(seed: Any, seen: set[tuple[str, ...]] | None = None) -> Iterator[Program]:
        """What is mutated of it: the whole, or parts whose operators are not yet in `seen`."""
        yield seed

    @abstractmethod
    def candidates(self, strategy: str, rng: Random, index: int) -> list[NewProgram]:
        """From one to `advice.candidates` programs. Raises BadInput if the flags admit none."""

    def factor_on(self, strategy: str) -> float:
        return self.strategy_factors.get(strategy, 1)

    def siblings(self, graph: NewProgram, passed: Result, rng: Random) -> Iterator[NewProgram]:
        """Programs that cost little, now that this one is made, and may show something new."""
        return iter(())

    def for_level(self, level: str, rng: Random, index: int) -> NewProgram:
        """A program about what one of `cheap_levels` is enough to show."""
        return self.candidates(Strategy.RANDOM, rng, index)[0]

    def approaches(self, clues: Clues) -> dict[str, float]:
        """Ways to make a program about what some code names, each with a weight of up to 1."""
        return {}

    def aimed(self, approach: str, clues: Clues, rng: Random, index: int) -> NewProgram | None:
        """By one of those approaches, if that works this time."""
        return None

    def nudged(self, parent: Entry, clues: Clues, rng: Random, index: int) -> NewProgram | None:
        """An edit or two away from a program, mostly in what the code names."""
        alone = replace(self, advice=replace(self.advice, parents=(parent,), candidates=1))
        mutant = alone.candidates(Strategy.MUTANT, rng, index)[0]
        return replace(mutant, origin=Origin(Strategy.CHANGE))

    def sketches(self, format: str) -> list[OwnPattern]:
        return [each for each in self.patterns if each.format == format and each.sketch]

    def parents(self, strategy: str, format: str) -> list[Entry]:
        """What one of the mutating strategies starts from."""
        entries = self.advice.parents if strategy == Strategy.MUTANT else self.advice.seeds
        return [entry for entry in entries if entry.format == format]

    def adopted(self, seed: Program, rng: Random) -> Program | None:
        """A user's program in a form that the build can load, if there is one."""
        return seed

    def invalid(self, index: int, admits: Callable[[Program], bool]) -> tuple[Program, str] | None:
        """A program that `admits` accepted, with one constraint then broken, and that flaw."""
        return None

    def search_inputs(
        self, trial: Trial, passed: Result, seconds: float, rng: Random
    ) -> Result | None:
        """A test that fails on other inputs than those that passed, if one is found."""
        return None
