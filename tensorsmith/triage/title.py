"""A finding's title: its culprit, its operators, and what the bug needs of them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from tensorsmith.backends.compiler import compiler_of
from tensorsmith.backends.outcome import Status
from tensorsmith.execute.test import Result
from tensorsmith.finding import Mark
from tensorsmith.graphgen.program import MOST_OPERATORS, Program, chain_in_words
from tensorsmith.oracles.verdict import Kind
from tensorsmith.signature import Need
from tensorsmith.triage.dedup.ids import operators
from tensorsmith.triage.dedup.needs import MEASURES, needed_options, needed_sizes
from tensorsmith.triage.dedup.sighting import options_of
from tensorsmith.triage.diagnosis import Diagnosis
from tensorsmith.triage.reduce.reducer import Condition, reducer_for
from tensorsmith.triage.reduce.settings import with_fast_option
from tensorsmith.triage.tester import Budget, Tester

SECONDS = 8.0
MOST_CONDITIONS = 4
FEW_ELEMENTS = 8  # a bug that needs no more than these only needs room to show
SANITIZER = re.compile(r"\w+Sanitizer: [\w-]+")


def title_of(diagnosis: Diagnosis, native: Result | None, tester: Tester, in_a_hurry: bool) -> str:
    """Such as "DivMulFusion: Div → Mul on int32" or "CenterCropPad(int32 shape)"."""
    result, culprit = diagnosis.result, diagnosis.culprit.name
    program = result.program
    # Only the nodes of a hang are reduced.
    if result.outcome.status is Status.HANG or Mark.UNREDUCED in diagnosis.marks:
        graph = (native or result).program.in_words()
    else:
        is_dear = in_a_hurry or result.check.is_comparative or bool(native)
        aside = replace(tester, budget=Budget(0 if is_dear else SECONDS), baseline=None)
        graph = _with_its_needs(diagnosis, native, aside)
    if report := SANITIZER.search(result.outcome.message):
        return f"{report[0]}: {graph}"
    part, _, operator = culprit.rpartition(": ")
    if native:  # its maintainers know their own operators
        return f"{part or culprit}: {graph}"
    prefix = part if operator in operators(program) and program.node_count <= 4 else culprit
    return f"{prefix}: {graph}" if prefix else graph


def _with_its_needs(diagnosis: Diagnosis, native: Result | None, tester: Tester) -> str:
    result, signature = native or diagnosis.result, diagnosis.signature
    quick = result if tester.budget.is_spent else with_fast_option(result, tester)
    conditions = [*_established(quick, tester)]
    for op, words in () if native else diagnosis.trigger.conditions:
        at = next((at for at, each in enumerate(result.program.operations) if each.op == op), None)
        if not any(c.at == at and c.words.startswith(words.split()[-1]) for c in conditions):
            conditions.append(Condition(at, words))
    sizes = signature.needs if signature else needed_sizes(quick, tester)
    whole = [*(each.words for each in conditions if each.at is None), *_sizes_in_words(sizes)]
    keys = signature.options if signature else needed_options(diagnosis.result, tester)
    text = _chain(result.program, [each for each in conditions if each.at is not None])
    text += f" on {', '.join(whole).replace('empty, ', 'empty ', 1)}" * bool(whole)
    text = text + " tensors" * text.endswith(" on empty")
    return text + _options_in_words(diagnosis.result, keys)


def _established(result: Result, tester: Tester) -> Iterator[Condition]:
    for each in reducer_for(result.program, bool, tester, result.spec).conditions():
        if each.without is None:
            yield each
        elif not tester.budget.is_spent and (program := each.without()):
            verdict = tester.repeat(result, program).verdict
            if verdict.kind is Kind.OK and verdict.share_judged == 1:
                yield each


def _chain(program: Program, conditions: Sequence[Condition]) -> str:
    """Those that a test has shown are kept first, and then the last nodes'."""
    kept = sorted(reversed(conditions), key=lambda each: each.without is None)[:MOST_CONDITIONS]
    notes = defaultdict[int | None, list[str]](list)
    for each in (each for each in conditions if each in kept):
        # "int32 shape" says that there is a shape.
        if not any(o.at == each.at and o.words.endswith(f" {each.words}") for o in kept):
            notes[each.at].append(each.words)
    nodes = [
        node._replace(op=f"{node.op}({', '.join(notes[at])})") if at in notes else node
        for at, node in enumerate(program.operations)
    ]
    if len(nodes) > MOST_OPERATORS:
        return " … ".join(n.op for at, n in enumerate(nodes) if at in (0, len(nodes) - 1, *notes))
    return chain_in_words(nodes) if notes else program.in_words()


def _sizes_in_words(needs: Mapping[str, Need]) -> Iterator[str]:
    for measure, need in ((name, needs[name]) for name in MEASURES if name in needs):
        low, is_range, high = need[0].partition("..")
        if not is_range:
            yield f"{measure} {' or '.join(need)}"
        elif measure == "rank":
            yield f"rank {low}" if low == high else f"rank ≤ {high}" if high else f"rank ≥ {low}"
        elif int(low) > FEW_ELEMENTS:
            yield f"{low} or more elements" if measure == "elements" else f"{measure} ≥ {low}"
        elif high == "1":
            yield "one element" if measure == "elements" else f"{measure} 1"


def _options_in_words(result: Result, keys: Sequence[str]) -> str:
    """A list of passes is said by the culprit."""
    given, lists = options_of(result.spec), compiler_of(result.spec).options.lists
    named = [f"{k.removeprefix('option.')}={given[k]}" for k in keys if k in given.keys() - lists]
    return f" with {', '.join(named)}" * bool(named)
