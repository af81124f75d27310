"""One mutant for a seed."""

import ast
import re
from dataclasses import replace
from itertools import pairwise
from random import Random

from ..errors import NoProgram, note_unless_rejected
from ..generate import Generated
from ..operands import Operands
from ..profile import Options, draw_profile
from ..program.loading import opened
from ..validity import Validity
from ..verification import is_valid, quick_eager
from .edits import EDITS, change_an_argument, change_an_operation, insert_statements
from .parent import Parent

MOST_ATTEMPTS = 30
MOST_ELEMENTS = 1 << 22  # a user's tensors may be larger than ours
MOST_INSERTED = 8  # statements, by one edit
THEMES = ("operators", "operators", "memory", "memory", "types", "sizes", "control", "transforms")


def mutate(serialized: bytes, seed: str, options: Options) -> Generated:
    """Raises NoProgram if the program is invalid, or if no edit leaves it valid."""
    rng = Random(seed)
    with quick_eager(), opened(serialized) as folder:
        file = str(folder.path)
        source = Parent(folder.path.read_text(encoding="utf-8"), file).source

        def passes(text: str, checks_rules: bool) -> bool:
            validity = Validity(checks_rules=checks_rules, most_elements=MOST_ELEMENTS)
            excluded = [*options.excluded_ops, *options.excluded_dtypes]
            return is_valid(text, validity, __file__=file) and not validity.uses_any(excluded, text)

        # A user's program may have results that are left open. The judge masks those.
        is_defined, story, seen = passes(source, True), [], {source}
        if not (is_defined or passes(source, False)):
            raise NoProgram("eager or a meta kernel refuses the program")
        edits = EDITS | ({change_an_operation: 0} if options.ops else {})
        if options.strategy == "surrounded":
            edits = {insert_statements: 1}
        if options.strategy == "change":  # what it calls is what brought it near
            edits = edits | {insert_statements: 2, change_an_argument: 12}
        wanted = rng.choice((1, 1, 2, 3))
        for _ in range(MOST_ATTEMPTS):
            edit = rng.choices(list(edits), list(edits.values()))[0]
            parent = Parent(source, file)
            try:
                edit(_builder(rng, options), parent)
                if parent.source not in seen and passes(parent.source, is_defined):
                    seen.add(source := parent.source)
                    story.append(edit.__name__.replace("_", " "))
            except Exception as error:  # it does not apply
                note_unless_rejected("mutating a program", error)
            if len(story) == wanted:
                break
    if not story:
        raise NoProgram("no edit leaves the program valid")
    return Generated(_spaced(source), "", _features(source, story), story)


def _builder(rng: Random, options: Options) -> Operands:
    """For statements in the middle of a program that has its own kind and its own calls."""
    profile = draw_profile(rng, options, rng.choice(THEMES))
    plain = replace(profile, whole=False, grad=False, is_module=False, autocast=None)
    return Operands(rng, replace(plain, n=None, earlier=()), MOST_INSERTED)


def _features(source: str, story: list[str]) -> list[str]:
    called = re.findall(r"\.(\w+)\(", source)
    edited = [f"{name} after {story[-1]}" for name in called]
    return sorted({*map(" then ".join, pairwise(called)), *edited})


def _spaced(source: str) -> str:
    """With two blank lines around each definition, as `ast.unparse` does not leave them."""
    text, is_after_definition = "", False
    for node in ast.parse(source).body:
        is_definition = isinstance(node, ast.FunctionDef | ast.ClassDef)
        text += "\n\n" * (is_definition or is_after_definition) + ast.unparse(node) + "\n"
        is_after_definition = is_definition
    return text.lstrip()
