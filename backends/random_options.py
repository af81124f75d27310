"""The keys that a campaign draws for each test, and that triage takes away again."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from random import Random

from tensorsmith.backends.build import Build
from tensorsmith.backends.outcome import Outcome
from tensorsmith.backends.spec import Spec
from tensorsmith.graphgen.clues import Clues
from tensorsmith.graphgen.program import Program

Setting = tuple[str, str]  # a key and its value


@dataclass(frozen=True)
class RandomOptions:
    """A table does for most compilers. One whose options depend on one another has a subclass."""

    table: Mapping[str, tuple[float, Sequence[str]]] = field(default_factory=dict)  # chance, values
    other_keys: tuple[str, ...] = ()  # that a subclass draws
    lists: tuple[str, ...] = ()  # the keys whose items can go one by one
    everyday: tuple[str, ...] = ()  # those that only do as users often do
    of_support: tuple[str, ...] = ()  # those that change what the compiler refuses
    level: str = ""  # one that only stands for random options
    ordered_passes: tuple[str, ...] = ()  # each needs all of these that come before it
    fast: Setting | None = None  # compiles faster, and seldom hides a bug
    unchecked: Setting | None = None  # skips checks at run time, so a failure must be confirmed
    # If "true", tests run on a cheap stand-in for the compiler, whose failures must be confirmed.
    screen_key: str = ""

    @property
    def keys(self) -> tuple[str, ...]:
        return (*self.table, *self.other_keys)

    def drawn(self, spec: Spec, build: Build, random: Random, program: Program) -> Spec:
        """The SPEC with random options for one test. A key that the user gave stays."""
        for key, (chance, values) in self.table.items():
            if random.random() < chance:
                spec = spec.with_default(key, random.choice(values))
        return spec

    def aimed(self, spec: Spec, build: Build, random: Random, clues: Clues) -> Spec:
        """With other values, now and then, for the options that some changed code names."""
        for key, (_, values) in self.table.items():
            if random.random() < clues.weight(key.rpartition(".")[2]):
                spec = spec.with_default(key, random.choice(values))
        return spec

    def within(self, spec: Spec, build: Build) -> Spec:
        """Without the random options that this build is too old to have."""
        return spec

    def attempts(self, spec: Spec, build: Build, program: Program) -> list[Spec]:
        """The few fixed options that are tried on a single program."""
        return [spec]

    def second_try(self, spec: Spec, drawn: Spec, outcome: Outcome) -> Spec | None:
        """The same options without one that failed, and so kept the others from being tested."""
        return None

    def passes_in(self, key: str, items: Sequence[str]) -> list[str]:
        """The passes that these items of a list add, by the names that `disable=` takes."""
        return []

    def is_its_level(self, spec: Spec) -> bool:
        return spec.level == self.level

    def is_in_order(self, spec: Spec) -> bool:
        listed = tuple(name for name in self.ordered_passes if name in spec.listed("passes"))
        return listed == self.ordered_passes[: len(listed)]

    def with_run_time_checks(self, spec: Spec) -> Spec:
        return spec.without_keys([pair[0] for pair in spec.keys if pair == self.unchecked])

    def screened(self, spec: Spec) -> Spec:
        """The SPEC on the compiler's screen, unless it has none or the user has said no."""
        return spec.with_default(self.screen_key, "true") if self.screen_key else spec

    def stock(self, spec: Spec) -> Spec:
        """The SPEC on the compiler as its users run it."""
        return spec.without_keys([self.screen_key])

    def given(self, spec: Spec) -> list[str]:
        return [key for key in self.keys if spec.get(key)]

    def removed(self, spec: Spec) -> Spec:
        """What is left says which build to test, and not how to run one test."""
        return spec.without_keys(self.keys)

    def added_passes(self, spec: Spec) -> list[str]:
        added = (name for key in self.lists for name in self.passes_in(key, spec.listed(key)))
        return list(dict.fromkeys(added))
