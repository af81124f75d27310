"""What a bug needs: each dtype, attribute, size and option without which it passes."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, combinations, pairwise
from math import prod

from tensorsmith.backends.compiler import compiler_of
from tensorsmith.backends.outcome import Status
from tensorsmith.backends.runner.gpu import DeviceDown
from tensorsmith.backends.spec import Spec
from tensorsmith.execute.symptom import symptom
from tensorsmith.execute.test import Result
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.program import Program
from tensorsmith.oracles.verdict import Kind
from tensorsmith.signature import NONE, NOT, OPTION, Need, Signature, Traits
from tensorsmith.triage.dedup.sighting import (
    full_symptom,
    options_of,
    settings_of,
    traits_of,
    with_its_dtypes,
)
from tensorsmith.triage.reduce.reducer import reducer_for
from tensorsmith.triage.tester import Tester

# Of the last axis: a few to see whether size matters, and then more to see how.
FIRST_LENGTHS, MORE_LENGTHS = (1, 2, 3, 32, 2051), (4, 5, 6, 7, 8, 16, 33)
MOST_ELEMENTS = 1 << 16
MEASURES = ("elements", "last axis", "longest axis", "first axis", "rank")
MODULI = (2, 3, 4, 8)
Sample = tuple[Traits, bool]  # a test's traits, and whether it shows the bug
Shape = tuple[int, ...]


def needed_options(result: Result, tester: Tester) -> list[str]:
    """Of a result with no needless random key. The user's own keys are tried here."""
    drawn, variations = compiler_of(result.spec).options.keys, _Variations(result, tester)
    return [
        key
        for key in options_of(result.spec)
        if key in drawn or not variations.shows(spec=result.spec.with_key(key, None))
    ]


def with_needs(signature: Signature, result: Result, tester: Tester) -> Signature:
    """Of the program with the fewest nodes, as far as the budget lasts."""
    variations, program = _Variations(result, tester), result.program
    needs = _of_options(signature, result.spec)
    if result.check.is_timed or result.outcome.status is Status.HANG:  # each try would take seconds
        return replace(signature, needs=needs | {**with_its_dtypes(signature, program).needs})
    own, reducer = traits_of(program, result.spec), reducer_for(program, bool, tester, result.spec)
    for trait, specs in _other_settings(result.spec, tester):
        if trait not in needs:
            tried = ((settings_of(spec), variations.shows(spec=spec)) for spec in specs)
            passing = [its.get(trait, NONE) for its, shows in tried if shows is False]
            needs[trait] = tuple(NOT + value for value in dict.fromkeys(passing))
    for trait, makers in reducer.variations(signature.operators):
        is_dtype = trait.rpartition(".")[2].startswith("dtype")
        if tester.budget.is_spent and not is_dtype:
            break
        samples = variations.samples(make() for make in makers if not tester.budget.is_spent)
        is_cut_short = is_dtype and tester.budget.is_spent
        needs[trait] = _of_values(trait, [(own, True), *samples], is_dtype, is_cut_short)
    needs |= needed_sizes(result, tester)
    return replace(signature, needs={trait: need for trait, need in needs.items() if need})


def needed_sizes(result: Result, tester: Tester) -> dict[str, Need]:
    if (shape := reducer_for(result.program, bool, tester).main_shape()) is None:
        return {}
    own = traits_of(result.program, result.spec)
    return _Sizes(_Variations(result, tester), shape, [(own, True)]).needs()


def shows_nearby(signature: Signature, passed: Result, tester: Tester) -> bool:
    """Whether a bug whose own case passes is still there in another dtype, size or the like."""
    reducer, spec = reducer_for(passed.program, bool, tester, passed.spec), passed.spec
    makers = [make for _, its in reducer.variations(signature.operators) for make in its]
    if (shape := reducer.main_shape()) is not None:
        makers += [partial(reducer.with_shape, (*shape[:-1], n)) for n in FIRST_LENGTHS]
    others = ((passed.program, each) for _, its in _other_settings(spec, tester) for each in its)
    for program, its in chain(others, ((make(), spec) for make in makers)):
        if program and signature.admits(traits_of(program, its)):
            result = tester.repeat(passed, program, its)
            if full_symptom(result, bool(signature.fixed_by)) == signature.symptom:
                return True
    return False


@dataclass
class _Variations:
    result: Result
    tester: Tester

    def shows(self, program: Program | None = None, spec: Spec | None = None) -> bool | None:
        """None if the test neither shows the bug nor passes."""
        try:
            other = self.tester.repeat(self.result, program, spec)
        except DeviceDown:
            raise
        except BadInput:  # such as a back end that cannot do without a key
            return None
        if symptom(other) == symptom(self.result):
            return True
        return False if other.verdict.kind is Kind.OK else None

    def samples(self, programs: Iterable[Program | None]) -> list[Sample]:
        tried = ((program, self.shows(program)) for program in programs if program)
        spec = self.result.spec
        return [(traits_of(each, spec), shows) for each, shows in tried if shows is not None]


def _of_options(signature: Signature, spec: Spec) -> dict[str, Need]:
    """A random key has many values that do alike. The user's stands for itself."""
    drawn = compiler_of(spec).options.keys
    return {
        OPTION + key: (NOT + NONE,) if key in drawn else (spec.get(key) or NONE,)
        for key in signature.options
    }


def _other_settings(spec: Spec, tester: Tester) -> Iterator[tuple[str, list[Spec]]]:
    """The other levels, and the options that the campaign gives this compiler elsewhere."""
    build = tester.workers.describe(spec)
    levels = (n for n in build.usual_levels if n != spec.level and n not in build.side_levels)
    yield "level", [spec.at(level) for level in levels]
    peers = (options_of(peer) for peer in tester.peers if peer.name == spec.name)
    given = dict.fromkeys(pair for its in peers for pair in its.items() if pair not in spec.keys)
    for key in dict.fromkeys(key for key, _ in given):
        yield OPTION + key, [spec.with_key(*pair) for pair in given if pair[0] == key]


def _of_values(trait: str, samples: Sequence[Sample], is_dtype: bool, is_cut_short: bool) -> Need:
    """Every dtype is tried. An attribute's untried values are taken to do as most others do."""
    failing = dict.fromkeys(its[trait] for its, shows in samples if shows and trait in its)
    passing = {its[trait] for its, _ in samples if trait in its} - failing.keys()
    if not (passing or is_cut_short):
        return ()
    if is_dtype or len(failing) < max(2, len(passing)):
        return tuple(sorted(failing))
    return tuple(NOT + value for value in sorted(passing))


@dataclass
class _Sizes:
    """Finds the simplest rule on sizes that fits every shape tried."""

    variations: _Variations
    shape: Shape
    samples: list[Sample]

    def __post_init__(self) -> None:
        self._shows: dict[Shape, bool | None] = {self.shape: True}
        self._reducer = reducer_for(self.variations.result.program, bool, self.variations.tester)

    def needs(self) -> dict[str, Need]:
        *head, last = self.shape or (1,)
        first, *tail = self.shape or (1,)
        self._try(*((*head, n) for n in FIRST_LENGTHS), (first + 4, *tail), (2, 3, *head, last))
        if all(shows for _, shows in self.samples):
            return {}
        self._try(*((*head, n) for n in MORE_LENGTHS), (1, 1, *head, last), (last,), ())
        self._try(*((m, *tail[:-1], n) for m in (2, 5, 64) for n in (1, 2, 5)))
        lengths = sorted(
            s[-1] for s, it in self._shows.items() if s and [*s[:-1]] == head and it is not None
        )
        edges = [(a, b) for a, b in pairwise(lengths) if self._at(head, a) != self._at(head, b)]
        for low, high in edges if len(edges) <= 2 else ():
            while high - low > 1 and (shows := self._at(head, (low + high) // 2)) is not None:
                middle = (low + high) // 2
                low, high = (middle, high) if shows == self._at(head, low) else (low, middle)
        return self._simplest_rule()

    def _simplest_rule(self) -> dict[str, Need]:
        """On one measure, or else two. If none fits, it is the values that matter."""
        rules = [
            (m, need)
            for rule in (_range, _residues)
            for m in MEASURES
            if (need := rule(self._by(m)))
        ]
        passing = [traits for traits, shows in self.samples if not shows]
        for needs in map(dict, chain(combinations(rules, 1), combinations(rules, 2))):
            if not any(map(Signature("", (), needs=needs).admits, passing)):
                return needs
        return {}

    def _at(self, head: Sequence[int], length: int) -> bool | None:
        self._try(shape := (*head, length))
        return self._shows[shape]

    def _try(self, *shapes: Shape) -> None:
        for shape in (shape for shape in shapes if shape not in self._shows):
            is_affordable = (
                prod(shape) <= MOST_ELEMENTS and not self.variations.tester.budget.is_spent
            )
            found = self.variations.samples(
                [self._reducer.with_shape(shape)] if is_affordable else []
            )
            self._shows[shape] = found[0][1] if found else None
            self.samples += found

    def _by(self, measure: str) -> tuple[set[int], set[int]]:
        """The values with which it fails, and those with which it passes."""
        values: dict[bool, set[int]] = {True: set(), False: set()}
        for traits, shows in self.samples:
            with suppress(KeyError):
                values[shows].add(int(traits[measure]))
        return values[True], values[False]


def _range(values: tuple[set[int], set[int]]) -> Need:
    failing, passing = values
    if not failing or all(min(failing) <= n <= max(failing) for n in passing):
        return ()
    low = max((n + 1 for n in passing if n < min(failing)), default=0)
    high = min((n - 1 for n in passing if n > max(failing)), default="")
    return (f"{low}..{high}",)


def _residues(values: tuple[set[int], set[int]]) -> Need:
    """Only if two of each kind bear it out."""
    failing, passing = values
    for modulus in MODULI if min(len(failing), len(passing)) > 1 else ():
        safe = {n % modulus for n in passing}
        if safe.isdisjoint(n % modulus for n in failing):
            return tuple(f"{rest} mod {modulus}" for rest in range(modulus) if rest not in safe)
    return ()
