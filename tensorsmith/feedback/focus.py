"""`--focus`: a campaign about one pass, or about the passes that one example fires."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tensorsmith.backends.build import Build
from tensorsmith.backends.compiler import compiler_of
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.spec import Spec
from tensorsmith.execute.cases import read_program, suffixes
from tensorsmith.execute.format import format_of
from tensorsmith.execute.test import Result
from tensorsmith.feedback.messages import Entry
from tensorsmith.graphgen.errors import BadInput


@dataclass(frozen=True)
class Focus:
    name: str  # as the user wrote it
    example: Entry | None = None


def read_focus(text: str) -> tuple[Focus, list[Entry]]:
    """With the pieces of the example that can be mutated, if it names one."""
    path = Path(text)
    if not text.strip():
        raise BadInput("--focus needs the name of a pass, or a case")
    if not (path.exists() or "/" in text or path.suffix.lower() in suffixes()):
        return Focus(text.strip()), []
    program = read_program(path)
    if not (generator := format_of(program).generator).is_small(program):
        raise BadInput(f"--focus takes a small example; give a model like {path} to --corpus")
    if not (pieces := [Entry.of(piece) for piece in generator.pieces(program)]):
        raise BadInput(f"{path} cannot be mutated: it needs a standard operator that has no body")
    return Focus(path.resolve().name, Entry.of(program)), pieces


def aimed_at(focus: Focus, spec: Spec, build: Build) -> Spec:
    """A pass that no pipeline runs is added to the SPEC."""
    optional = set(build.extra_passes) - set(build.passes)
    named = [name for name in optional if _is_named(name, [focus.name], spec)]
    return spec.with_default("passes", named[0]) if named and not focus.example else spec


def passes_of(focus: Focus, spec: Spec, build: Build, workers: Workers) -> tuple[str, ...]:
    """Of an example's passes, not those that change every graph, nor incidental ones."""
    if focus.example is None:
        named = [name for name in build.watched or () if _is_named(name, [focus.name], spec)]
        return (named[0] if build.reports_patterns and named else focus.name,)
    trivial, *_ = compiler_of(spec).trivial_programs().values()
    usual = workers.run(trivial, spec).rewrites
    fired = [n for n in workers.run(focus.example.program(), spec).rewrites if n not in usual]
    return tuple([n for n in fired if not re.match(compiler_of(spec).incidental, n)] or fired)


def fires(names: Sequence[str], result: Result, workers: Workers) -> bool:
    fired = [*result.outcome.rewrites, result.outcome.failed_pass]
    if any(_is_named(name, names, result.spec) for name in fired):
        return True
    # Only its holder is reported, so a rule is asked alone.
    for holder, rules in workers.describe(result.spec).rules.items():
        others = [rule for rule in rules if not _is_named(rule, names, result.spec)]
        if holder in fired and len(others) < len(rules):
            alone = workers.run(result.program, result.spec.without_passes(others))
            if holder in alone.rewrites:
                return True
    return False


def _is_named(name: str, wanted: Sequence[str], spec: Spec) -> bool:
    """A name such as `pattern.addmm` also goes by its function's, with or without underscores."""
    spellings = (name, name.removeprefix("pattern."), compiler_of(spec).pass_family(name))
    plain = {spelling.lower().lstrip("_") for spelling in spellings}
    return any(each.lower().lstrip("_") in plain for each in wanted)
