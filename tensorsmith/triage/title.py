"""A finding's title: its culprit, its operators, and what the bug needs of them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from tensorsmith.backends.compiler import compiler_of
from tensorsmith.backends.outcome import Status
from tensorsmith.execute.symptom import symptom
from tensorsmith.execute.test import Result
from tensorsmith.finding import Mark
from tensorsmith.signature import Need
from tensorsmith.triage.dedup.ids import operators
from tensorsmith.triage.dedup.needs import MEASURES, needed_options, needed_sizes
from tensorsmith.triage.dedup.sighting import options_of
from tensorsmith.triage.diagnosis import Diagnosis
from tensorsmith.triage.reduce.reducer import Precondition, reducer_for
from tensorsmith.triage.reduce.settings import with_fast_option
from tensorsmith.triage.tester import Budget, Tester
from tensorsmith.triage.trigger import is_a_fix

SECONDS = 8.0
MOST_NOTES = 3  # on one operator
FEW_NODES = 3
FEW_ELEMENTS = 8  # a bug that needs no more than these only needs room to show
SANITIZER = re.compile(r"\w+Sanitizer: [\w-]+")


def title_of(diagnosis: Diagnosis, native: Result | None, tester: Tester, in_a_hurry: bool) -> str:
    """Such as "DivMulFusion: Div → Mul on int32" or "CenterCropPad(int32 shape)"."""
    result, culprit = diagnosis.result, diagnosis.culprit.name
    program = result.program
    if Mark.UNREDUCED in diagnosis.marks:
        graph = (native or result).program.in_words()
    else:
        is_dear = (
            in_a_hurry or tester.budget.is_spent or result.check.is_comparative or bool(native)
        )
        is_dear |= result.outcome.status is Status.HANG
        aside = replace(tester, budget=Budget(0 if is_dear else SECONDS), baseline=None)
        graph = _with_its_needs(diagnosis, native, aside)
    if report := SANITIZER.search(result.outcome.message):
        return f"{report[0]}: {graph}"
    part, _, operator = culprit.rpartition(": ")
    if native:  # its maintainers know their own operators
        return f"{part or culprit}: {graph}"
    is_named = program.node_count <= FEW_NODES + 1 or graph.startswith(f"{operator}, ")
    prefix = part if operator in operators(program) and is_named else culprit
    return f"{prefix}: {graph}" if prefix else graph


def _with_its_needs(diagnosis: Diagnosis, native: Result | None, tester: Tester) -> str:
    result, signature = native or diagnosis.result, diagnosis.signature
    quick = result if tester.budget.is_spent else with_fast_option(result, tester)
    conditions = [*_established(quick, diagnosis.culprit.fixed_by, tester)]
    conditions += () if native else _of_the_trigger(diagnosis, conditions)
    sizes = signature.needs if signature else needed_sizes(quick, tester)
    whole = [each.words for each in conditions if each.at is None]
    setting = [words for words in whole if words.startswith("in ")]
    whole = [w for w in whole if w not in setting] + [*_sizes_in_words(sizes)] * (
        "empty" not in whole
    )
    data = ", ".join(whole).replace("empty, ", "empty ") + " tensors" * (whole == ["empty"])
    keys = signature.options if signature else needed_options(diagnosis.result, tester)
    chain = result.program.chain(_notes(conditions))
    return " ".join([chain, *[f"on {data}"] * bool(data), *setting]) + _options_in_words(
        diagnosis.result, keys
    )


def _established(result: Result, fixed_by: Sequence[str], tester: Tester) -> Iterator[Precondition]:
    """Much of a long pattern only makes its pass fire, and that goes without saying."""
    is_long = result.program.node_count > FEW_NODES
    for each in reducer_for(result.program, bool, tester, result.spec).conditions():
        program = each.without() if each.without and not tester.budget.is_spent else None
        edited = tester.repeat(result, program) if program else None
        is_strict = is_long and each.at is not None and each.without
        if each.is_presumed and not is_strict:
            holds = not edited or symptom(edited) != symptom(result)
        else:
            holds = bool(edited and is_a_fix(edited, result, fixed_by if is_strict else (), tester))
        if holds:
            yield each


def _of_the_trigger(diagnosis: Diagnosis, others: Sequence[Precondition]) -> list[Precondition]:
    places = {node.op: at for at, node in [*enumerate(diagnosis.result.program.operations)][::-1]}
    has_axes = {each.at for each in others if each.words.startswith(("axis=", "axes="))}
    found = (Precondition(places.get(op), words) for op, words in diagnosis.trigger.conditions)
    return [each for each in found if not (each.at in has_axes and "negative" in each.words)]


def _notes(conditions: Sequence[Precondition]) -> dict[int, str]:
    own = defaultdict[int, list[str]](list)
    for at, words, *_ in conditions:
        # "int32 shape" says that there is a shape.
        others = (each.words for each in conditions if each.at == at and each.words != words)
        is_implied = any(words in other.split() for other in others)
        if at is not None and not is_implied:
            own[at].append(words)
    return {at: ", ".join(words[:MOST_NOTES]) for at, words in own.items()}


def _sizes_in_words(needs: Mapping[str, Need]) -> Iterator[str]:
    for measure, need in ((name, needs[name]) for name in MEASURES if name in needs):
        low, is_range, high = need[0].partition("..")
        if not is_range:
            modulus = int(need[0].rpartition(" ")[2])
            if need == tuple(f"{rest} mod {modulus}" for rest in range(1, modulus)):
                yield f"{measure} no multiple of {modulus}"
        elif measure == "rank":
            # Any other limit is that of the pattern, or of the shapes that were tried.
            yield from {"0": ["a scalar"], "1": ["a vector"]}.get(high, [])
        elif int(low) > FEW_ELEMENTS:
            yield f"{low} or more elements" if measure == "elements" else f"{measure} ≥ {low}"


def _options_in_words(result: Result, keys: Sequence[str]) -> str:
    """A list of passes is said by the culprit."""
    given, lists = options_of(result.spec), compiler_of(result.spec).options.lists
    named = [f"{k.removeprefix('option.')}={given[k]}" for k in keys if k in given.keys() - lists]
    return f" with {', '.join(named)}" * bool(named)
