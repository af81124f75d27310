"""What a program is built around: a theme, a formula, or an operator that is in focus."""

from collections.abc import Sequence
from functools import partial
from random import Random
from typing import NamedTuple

from .opinfo import entries
from .profile import THEMES, Options
from .registry import Add
from .statements.formulas import FORMULAS
from .statements.operators import call
from .statements.patterns import NEAR_MISSES, formula

FOCUS_SHARE = 0.85  # of the programs, if a formula or an operator is known to fire the focus


class Subject(NamedTuple):
    name: str  # by which a campaign weighs it
    theme: str
    add: Add | None = None  # what the program must have


def draw_subject(rng: Random, options: Options) -> Subject:
    if options.ops:
        return Subject("operators", "operators")
    misses = NEAR_MISSES if options.strategy == "near-miss" else ("none",)
    formulas = [
        Subject(name, "patterns", partial(formula, name=name, misses=misses)) for name in FORMULAS
    ]
    if (aimed := _aimed_at(options.focus, formulas)) and rng.random() < FOCUS_SHARE:
        subjects = dict.fromkeys(aimed, 1.0)
    elif options.strategy in ("pattern", "near-miss"):
        subjects = {subject: len(FORMULAS[subject.name]) ** 0.7 for subject in formulas}
    else:
        subjects = {Subject(theme, theme): share for theme, (share, _) in THEMES.items()}
    weights = [weight * options.factors.get(each.name, 1) for each, weight in subjects.items()]
    return rng.choices(list(subjects), weights)[0]


def _aimed_at(focus: Sequence[str], formulas: Sequence[Subject]) -> list[Subject]:
    """A formula is named after its pass. A lowering's name holds that of an operator."""
    aimed = [each for each in formulas if any(each.name in name.lower() for name in focus)]
    aten_names = [f"_{name.lower().rpartition('.')[2]}_" for name in focus if "." in name]
    for entry in entries() if aten_names and not aimed else ():
        if any(f"_{entry.name.rpartition('.')[2]}_" in name for name in aten_names):
            aimed.append(Subject(entry.name, "operators", partial(call, entry=entry)))
    return aimed
