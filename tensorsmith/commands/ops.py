"""`tensorsmith ops`."""

import contextlib
import textwrap
from collections.abc import Iterator, Sequence

from tensorsmith import display
from tensorsmith.backends.compiler import compiler_of, parse_spec
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.spec import BUILT_IN, Spec
from tensorsmith.backends.worker.driver import OPERATORS
from tensorsmith.execute.support_cache import SupportCache
from tensorsmith.execute.support_finder import SupportFinder
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.cut import node_features
from tensorsmith.graphgen.onnx.dtypes import GENERATED, STRING, WITH_STRINGS, DType, name_of
from tensorsmith.graphgen.onnx.generate import DEFAULT_MAX_OPSET, OLDEST_OPSET, generate
from tensorsmith.graphgen.onnx.registry import domain_of, fewest_nodes, generated_operators, lookup
from tensorsmith.graphgen.onnx.schemas import NEWEST_OPSET, Schema, schema_of
from tensorsmith.graphgen.onnx.trivial import TRIVIAL_NODES, trivial_case
from tensorsmith.graphgen.options import GraphOptions
from tensorsmith.graphgen.support import Support
from tensorsmith.wording import counted

ATTEMPTS = 2  # a refusal may be for a node's attributes, and not for its dtype
PARTNER_DTYPES = ("float32", "uint8")  # for the other operands, where one dtype will not do
Answers = dict[str, bool]  # whether each dtype is accepted


def run(
    backends: Sequence[str],
    options: GraphOptions,
    timeout: float | None,
    memory: int | None,
    as_json: bool,
) -> int:
    ops = options.ops or generated_operators()
    with Workers(timeout, memory) as workers:
        specs = list(map(parse_spec, backends)) or list(_installed(workers))
        columns = {str(spec): _ask(spec, ops, options, workers) for spec in specs}
        missing = {} if options.ops else {spec: never_generated(spec, workers) for spec in specs}
    if as_json:
        for op in ops:
            for backend, column in columns.items():
                accepted = [dtype for dtype, yes in column[op].items() if yes]
                refused = [dtype for dtype, yes in column[op].items() if not yes]
                display.emit(
                    {"op": op, "backend": backend, "accepted": accepted, "refused": refused}
                )
        return 0
    rows = [[op, *(_cell(column[op]) for column in columns.values())] for op in ops]
    counts = [sum(any(its.values()) for its in column.values()) for column in columns.values()]
    rows.append([counted(len(ops), "operator"), *(f"{count} accepted" for count in counts)])
    display.console().print(display.table(["operator", *columns], rows))
    display.say("", "all: every dtype that we generate for it, as the first operand")
    for spec, by_domain in missing.items():
        for domain, names in by_domain.items():
            display.say("", f"{spec} also has these of {domain}, which are never generated:")
            display.say(
                textwrap.fill(", ".join(names), initial_indent="  ", subsequent_indent="  ")
            )
    return 0


def never_generated(spec: Spec, workers: Workers) -> dict[str, list[str]]:
    """By domain, if the compiler can list the operators that it has kernels for."""
    listed = workers.query(OPERATORS, trivial_case(TRIVIAL_NODES[0]), spec).report
    ours = {(domain_of(op), op.rpartition(".")[2]) for op in [*generated_operators(), "Constant"]}
    missing: dict[str, list[str]] = {}
    for domain, name in listed.get(OPERATORS, ()):
        if (domain, name) not in ours:
            missing.setdefault(domain or "ai.onnx", []).append(name)
    return missing


def _installed(workers: Workers) -> Iterator[Spec]:
    for spec in (Spec(name) for name in BUILT_IN if not compiler_of(Spec(name)).is_extra):
        try:
            workers.describe(spec)
        except BadInput as error:
            display.warn(str(error))
        else:
            yield spec


def _ask(
    spec: Spec, ops: Sequence[str], options: GraphOptions, workers: Workers
) -> dict[str, Answers]:
    build = workers.describe(spec)
    display.say(f"asking {spec} {build.version}", stderr=True)
    cache = SupportCache(spec, build.fingerprint)
    finder = SupportFinder(workers, workers.expand(spec)[0], cache.load()[0])
    newest = min(build.max_opset or DEFAULT_MAX_OPSET, NEWEST_OPSET)
    opsets = [options.opset] if options.opset else range(newest, OLDEST_OPSET - 1, -1)
    column = {op: _ask_about(op, opsets, options.dtypes, finder) for op in ops}
    cache.save(finder.support, dict(each for each in finder.answers if each.refused))
    return column


def _ask_about(
    op: str, opsets: Sequence[int], only: Sequence[str], finder: SupportFinder
) -> Answers:
    seen = Support()  # the cache knows other opsets too
    for dtype in (dtype for dtype in WITH_STRINGS if not only or name_of(dtype) in only):
        for case in _single_nodes(op, opsets, dtype):
            features = frozenset[str]().union(*node_features(case))
            (seen.accept if finder.admits(case) else seen.refuse)(features)
            if seen.dtypes_of(op).get(name_of(dtype)):
                break
    answers = seen.dtypes_of(op)
    return {name: answers[name] for name in map(name_of, WITH_STRINGS) if name in answers}


def _takes_first(schema: Schema, dtype: DType) -> bool:
    first, entry = (*schema.input_types, *schema.output_types)[0], lookup(schema.name)
    if dtype == STRING:
        return first in schema.textual and entry.takes_strings
    return dtype in (schema.allowed[first] or GENERATED) and not entry.needs_strings


def _single_nodes(op: str, opsets: Sequence[int], dtype: DType) -> Iterator[Case]:
    """A few in each version of the operator that takes this dtype first."""
    versions = {
        schema.since: opset
        for opset in opsets
        if (schema := schema_of(op, opset)) and _takes_first(schema, dtype)
    }
    for opset in versions.values():
        for dtypes in [{name_of(dtype)}, {name_of(dtype), *PARTNER_DTYPES}]:
            options = GraphOptions(fewest_nodes(op), (op,), tuple(sorted(dtypes)), opset)
            with contextlib.suppress(BadInput):
                yield from (generate(0, attempt, options) for attempt in range(ATTEMPTS))


def _cell(answers: Answers) -> str:
    accepted = [_short(dtype) for dtype, yes in answers.items() if yes]
    refused = [_short(dtype) for dtype, yes in answers.items() if not yes]
    if not accepted:
        return "none" if refused else "not probed"
    if len(refused) < len(accepted) - 1:
        return f"all but {' '.join(refused)}" if refused else "all"
    return " ".join(accepted) if refused else "all"


def _short(dtype: str) -> str:
    return dtype.replace("float", "f").replace("uint", "u").replace("int", "i")
