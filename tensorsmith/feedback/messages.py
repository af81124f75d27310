"""What the coordinator tells a job about which graphs to make, and what the job tells it back."""

from collections import defaultdict
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from tensorsmith.execute.format import format_named
from tensorsmith.graphgen.program import Program


class Strategy(StrEnum):
    RANDOM = "random"
    SMALL = "small"  # random, with so few nodes that one fault seldom hides another
    PATTERN = "pattern"
    NEAR_MISS = "near-miss"  # a pattern, mutated
    MUTANT = "mutant"  # of a graph that reached something new
    SEED = "seed"  # from --corpus, as it is or mutated
    SURROUNDED = "surrounded"  # a seed, between random nodes and patterns
    SEARCH = "input-search"


class Origin(NamedTuple):
    strategy: str
    pattern: str = ""


class Entry(NamedTuple):
    """A graph that is kept to be mutated."""

    model: bytes
    input_sets: bytes
    story: tuple[str, ...] = ()
    firsts: tuple[int, ...] = ()  # the features that it was the first to reach
    nodes: int = 1
    format: str = "onnx"  # format 1 of a campaign knew no other

    @classmethod
    def of(
        cls, program: Program, story: tuple[str, ...] = (), firsts: tuple[int, ...] = ()
    ) -> "Entry":
        return cls(*program.pack(), story, firsts, program.node_count, program.format)

    def program(self) -> Program:
        return format_named(self.format).program.unpack(self.model, self.input_sets)


@dataclass(frozen=True)
class Advice:
    strategies: dict[str, float]  # their shares of the graphs
    patterns: dict[str, float] = field(default_factory=dict)  # factors on their own weights
    coverage: bytes | None = None
    parents: tuple[Entry, ...] = ()
    seeds: tuple[Entry, ...] = ()  # to be mutated
    untested: tuple[Entry, ...] = ()  # seeds to be tested as they are
    candidates: int = 1  # generated for each graph that is tested
    search_share: float = 0.0  # of the time


@dataclass
class Yield:
    graphs: int = 0
    seconds: float = 0.0
    features: int = 0  # reached first
    worth: float = 0.0  # of those features
    fired: int = 0  # graphs that fired the pass in focus


@dataclass
class Feedback:
    yields: dict[Origin, Yield] = field(default_factory=lambda: defaultdict(Yield))
    kept: list[Entry] = field(default_factory=list)
    reached: tuple[np.ndarray, np.ndarray] | None = None  # see `Coverage.since`
    seeds_tested: int = 0
    test_s: list[float] = field(default_factory=list)  # the compiler's time for each graph
