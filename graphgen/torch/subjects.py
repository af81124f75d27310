"""What a program is built around: a theme, a formula, or an operator that is in focus."""

from collections.abc import Sequence
from functools import partial
from random import Random
from typing import NamedTuple

from ..clues import Clues
from .errors import RejectStatement
from .operands import Operands
from .opinfo import entries
from .profile import THEMES, Options
from .registry import GENERATORS, Add
from .statements.formulas import FORMULAS
from .statements.operators import call
from .statements.patterns import NEAR_MISSES, formula, own_pattern
from .statements.python import python_calls

FOCUS_SHARE = 0.85  # of the programs, if a formula or an operator is known to fire the focus
OWN_WEIGHT = 0.15  # of each of inductor's own patterns, beside a formula's 1


class Subject(NamedTuple):
    name: str  # by which a campaign weighs it
    theme: str
    add: Add | None = None  # what the program must have


def draw_subject(rng: Random, options: Options) -> Subject:
    if options.approach:
        return _approach(rng, options)
    if options.ops:
        return Subject("operators", "operators")
    misses = NEAR_MISSES if options.strategy == "near-miss" else ("none",)
    formulas = [
        Subject(name, "patterns", partial(formula, name=name, misses=misses)) for name in FORMULAS
    ]
    own = [
        Subject(name, "patterns", partial(own_pattern, text=text, misses=misses))
        for name, text in options.patterns
    ]
    if (aimed := _aimed_at(options.focus, formulas, own)) and rng.random() < FOCUS_SHARE:
        subjects = dict.fromkeys(aimed, 1.0)
    elif options.strategy in ("pattern", "near-miss"):
        subjects = {subject: len(FORMULAS[subject.name]) ** 0.7 for subject in formulas}
        subjects |= dict.fromkeys(own, OWN_WEIGHT)
    else:
        subjects = {Subject(theme, theme): share for theme, (share, _) in THEMES.items()}
    weights = [weight * options.factors.get(each.name, 1) for each, weight in subjects.items()]
    return rng.choices(list(subjects), weights)[0]


def _approach(rng: Random, options: Options) -> Subject:
    kind, _, name = options.approach.partition(" ")
    misses = ("none", "none", "none", *NEAR_MISSES)
    if kind == "formula":
        return Subject(name, "patterns", partial(formula, name=name, misses=misses))
    if kind == "own":
        name, text = options.patterns[int(name)]
        return Subject(name, "patterns", partial(own_pattern, text=text, misses=misses))
    if kind == "python":
        return Subject(
            name, "control", partial(python_calls, name=name, clues=Clues(*options.clues))
        )
    if kind == "rule":
        rules = (rule.add for its in GENERATORS.values() for rule in its)
        theme = rng.choice(("operators", "memory", "modules", "sizes"))
        return Subject(name, theme, next(add for add in rules if add.__name__ == name))
    return Subject(name, "operators", partial(_calls, name=name))


def _calls(b: Operands, name: str) -> None:
    """A program costs much the same with one call as with a few."""
    variants = [entry for entry in entries() if entry.name == name]
    calls = [b.attempt(partial(call, b, b.one_of(*variants))) for _ in range(b.between(2, 4))]
    if not any(calls):
        raise RejectStatement(f"no valid call of {name}")


def _aimed_at(
    focus: Sequence[str], formulas: Sequence[Subject], own: Sequence[Subject]
) -> list[Subject]:
    """A formula is named after its pass. A lowering's name holds that of an operator."""
    aimed = [each for each in formulas if any(each.name in name.lower() for name in focus)]
    aimed += [each for each in own if each.name in focus]
    aten_names = [f"_{name.lower().rpartition('.')[2]}_" for name in focus if "." in name]
    for entry in entries() if aten_names and not aimed else ():
        if any(f"_{entry.name.rpartition('.')[2]}_" in name for name in aten_names):
            aimed.append(Subject(entry.name, "operators", partial(call, entry=entry)))
    return aimed
