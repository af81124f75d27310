"""What the coordinator tells a job about which graphs to make, and what the job tells it back."""

from collections import defaultdict
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from tensorsmith.execute.format import format_named
from tensorsmith.graphgen.program import Program

USUAL = ""  # stands for the levels that a campaign tests unless a cheap one is drawn


class Strategy(StrEnum):
    RANDOM = "random"
    SMALL = "small"  # random, with so few nodes that one fault seldom hides another
    PATTERN = "pattern"
    NEAR_MISS = "near-miss"  # a pattern, mutated
    CHAIN = "chain"  # two or three of the operators that passes match
    SIBLING = "sibling"  # made of a graph that has just passed, and of its values
    MUTANT = "mutant"  # of a graph that reached something new
    SEED = "seed"  # from --corpus, as it is or mutated
    SURROUNDED = "surrounded"  # a seed, between random nodes and patterns
    DIRECT = "direct"  # one call, on which a part of the compiler disagrees with its reference
    SEARCH = "input-search"
    CHANGE = "change"  # aimed at the code that --changed, --diff or --baseline shows to be new


class Origin(NamedTuple):
    strategy: str
    pattern: str = ""


class Draw(NamedTuple):
    """What decides a test's level and random options."""

    level: str | None
    seed: str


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


class NearProgram(NamedTuple):
    """A program that has come near to some changed code."""

    entry: Entry
    draw: Draw
    nearness: float = 0.0


class Lead(NamedTuple):
    """What is known of how to reach one changed place."""

    place: int
    parents: tuple[NearProgram, ...]
    scores: dict[str, tuple[int, float]]  # for each approach: its tries, and what they earned


class Attempt(NamedTuple):
    place: int
    approach: str
    score: float
    seconds: float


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
    aimed_share: float = 0.0  # of the programs, at a change
    leads: tuple[Lead, ...] = ()
    recalled: tuple[NearProgram, ...] = ()  # from the index, to be tested as they are
    levels: dict[str, float] = field(default_factory=dict)  # their shares, if there are cheap ones
    siblings: float = 0.0  # a factor on their usual number


@dataclass
class Yield:
    graphs: int = 0
    seconds: float = 0.0
    features: int = 0  # reached first
    worth: float = 0.0  # of those features, as a reward
    fired: int = 0  # graphs that fired the pass in focus


@dataclass
class Feedback:
    yields: dict[Origin, Yield] = field(default_factory=lambda: defaultdict(Yield))
    kept: list[Entry] = field(default_factory=list)
    reached: tuple[np.ndarray, np.ndarray] | None = None  # see `Coverage.since`
    seeds_tested: int = 0
    test_s: list[float] = field(default_factory=list)  # the compiler's time for each graph
    levels: dict[str, Yield] = field(default_factory=dict)  # the compiler's time at each
    recalled_tested: int = 0
    attempts: list[Attempt] = field(default_factory=list)
    near: list[tuple[int, NearProgram]] = field(default_factory=list)  # by a new way, to that place
    probes: list[int] = field(default_factory=list)  # that are new to the job
    firsts: list[tuple[NearProgram, list[int]]] = field(default_factory=list)  # to set those probes
