"""A build: one installed copy of a compiler, as its worker found it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace


@dataclass(frozen=True)
class Build:
    name: str
    version: str
    path: str  # what was really imported
    fingerprint: str  # of its files
    levels: tuple[str, ...] = ()  # low to high; a user's back end may have none
    usual_levels: tuple[str, ...] = ()
    side_levels: tuple[str, ...] = ()  # those that are no step up from the one before
    extra_levels: tuple[str, ...] = ()  # side levels that a campaign tests beside the usual ones
    notes: tuple[str, ...] = ()  # what it lacks, and how to get that
    entry_point: str = ""  # "module:object", if a user's back end was found by one
    is_optimizer: bool = False  # whether a user's back end is one
    max_opset: int | None = None
    max_ir_version: int | None = None
    max_workers: int | None = None  # at once on one machine, such as 1 for a single board
    devices: tuple[str, ...] = ("cpu",)
    can_dry_run: bool = True  # whether `Workers.dry_run` is much cheaper than a test
    passes: tuple[str, ...] = ()  # what `disable=` accepts
    extra_passes: tuple[str, ...] = ()  # what `passes=` accepts
    options: tuple[str, ...] = ()  # what `option.` accepts, if the compiler can list it
    # Those of them that are true or false, with their defaults.
    switches: Mapping[str, bool] = field(default_factory=dict, hash=False)
    reports_patterns: bool = False  # whether a test names those that it lists as they fire
    watched: tuple[str, ...] | None = None  # what a campaign may reach, if not `passes`
    # By design it computes, or returns, each of these dtypes as another.
    computes_as: Mapping[str, str] = field(default_factory=dict, hash=False)
    returns_as: Mapping[str, str] = field(default_factory=dict, hash=False)
    built_on: tuple[str, ...] = ()  # the built-in compilers whose allowances a user's back end has
    # Passes that hold others, with what they hold. Both kinds are in `passes`.
    rules: Mapping[str, tuple[str, ...]] = field(default_factory=dict, hash=False)

    @property
    def control_level(self) -> str | None:
        """The level that optimises least."""
        return self.levels[0] if self.levels else None

    @property
    def highest_level(self) -> str | None:
        return next((n for n in self.usual_levels[::-1] if n not in self.side_levels), None)

    @property
    def reported_passes(self) -> list[str]:
        """Those that a test would name if they changed its graph. Rules go by their holders."""
        rules = {rule for held in self.rules.values() for rule in held}
        listed = self.passes if self.watched is None else self.watched
        return [name for name in listed if name not in rules]

    @property
    def long_name(self) -> str:
        """For two builds of one version."""
        return f"{self.version} at {self.path}"

    def within(self, other: "Build") -> "Build":
        """With the lower of the two builds' limits on a model."""
        opset = min(filter(None, [self.max_opset, other.max_opset]), default=None)
        ir_version = min(filter(None, [self.max_ir_version, other.max_ir_version]), default=None)
        return replace(self, max_opset=opset, max_ir_version=ir_version)

    def levels_below(self, level: str | None) -> list[str]:
        lower = self.levels[: self.levels.index(level)] if level else ()
        return [name for name in lower if name not in self.side_levels]


def version_numbers(version: str) -> tuple[int, ...]:
    """For ordering. A local part, such as `+cu128`, does not count."""
    return tuple(map(int, re.findall(r"\d+", version.partition("+")[0])))
