"""Cases from seeds."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from random import Random

import numpy as np

from tensorsmith.graphgen.errors import BadInput, Undefined, Unevaluable, Unrunnable
from tensorsmith.graphgen.onnx.building.builder import Builder, Stuck, menu
from tensorsmith.graphgen.onnx.case import Case, Tensors
from tensorsmith.graphgen.onnx.dtypes import BOOL, WITH_STRINGS, Array, name_of
from tensorsmith.graphgen.onnx.graph import Graph
from tensorsmith.graphgen.onnx.registry import domain_of, generated_operators, lookup
from tensorsmith.graphgen.onnx.schemas import ML, NEWEST_OPSET
from tensorsmith.graphgen.onnx.shapes.symbols import Binding
from tensorsmith.graphgen.onnx.values import Custom, Value
from tensorsmith.graphgen.options import DTYPE_ALIASES, GraphOptions, known_names, read_options
from tensorsmith.graphgen.support import Lenient, Support

OLDEST_OPSET, OLDEST_USUAL_OPSET = 7, 13
DEFAULT_MAX_OPSET = NEWEST_OPSET - 1  # runtimes trail the onnx package
Run = tuple[Tensors, tuple[Array, ...]]  # inputs, and the outputs that they give
RESTARTS = 12
STRING_SHARE = 0.06  # of the graphs for a back end that takes strings
LONG_SHARE, FEW_NODES = 0.06, 3  # of the graphs of so few nodes; a tenth of that of the others
REPEATS = 3  # runs of a long graph on one input set, since a race shows only now and then


def parse_options(
    nodes: int,
    ops: str | None,
    dtypes: str | None,
    opset: int | None,
    special: bool = False,
    undefined: bool = False,
) -> GraphOptions:
    return checked_options(read_options(nodes, ops, dtypes, opset, special, undefined))


def checked_options(options: GraphOptions) -> GraphOptions:
    """The options with ONNX's own spelling of each name. Raises BadInput."""
    ops, dtypes, opset = options.ops, options.dtypes, options.opset
    if opset is not None and not OLDEST_OPSET <= opset <= NEWEST_OPSET:
        raise BadInput(f"--opset is {opset}; it must be from {OLDEST_OPSET} to {NEWEST_OPSET}")
    all_ops = {name.lower(): name for name in generated_operators()}
    all_dtypes = {name: name for name in map(name_of, WITH_STRINGS)}
    all_dtypes |= {name.replace("_", ""): name for name in all_dtypes} | DTYPE_ALIASES  # as in ONNX
    names, kinds = known_names(ops, all_ops, "operator"), known_names(dtypes, all_dtypes, "dtype")
    no_ops = known_names(options.excluded_ops, all_ops, "operator")
    no_dtypes = known_names(options.excluded_dtypes, all_dtypes, "dtype")
    if {*no_ops} >= {*(names or all_ops.values())}:
        raise BadInput("--exclude-ops leaves no operator")
    if {*no_dtypes} >= {*(kinds or all_dtypes.values())}:
        raise BadInput("--exclude-dtypes leaves no dtype")
    if opset is not None:
        present = {entry.name for entry, _ in menu(opset, names)[0]}
        if missing := [name for name in names if name not in present]:
            raise BadInput(f"opset {opset} has no {', '.join(missing)}; ask for a newer --opset")
    return replace(options, ops=names, dtypes=kinds, excluded_ops=no_ops, excluded_dtypes=no_dtypes)


@cache
def opsets_for(options: GraphOptions, max_opset: int | None) -> Sequence[int]:
    if options.opset is not None:
        return [options.opset]
    opsets = range(OLDEST_OPSET, min(max_opset or DEFAULT_MAX_OPSET, NEWEST_OPSET) + 1)
    if not options.ops:
        # The older ones lack operators.
        return [opset for opset in opsets for first in (7, 11, 13, 18, 18) if opset >= first]
    if max_opset is None:
        opsets = range(OLDEST_OPSET, NEWEST_OPSET + 1)
    counts = {opset: len(menu(opset, options.ops)[0]) for opset in opsets}
    fullest = [opset for opset in opsets if counts[opset] == max(counts.values())]
    return [opset for opset in fullest if opset <= (max_opset or DEFAULT_MAX_OPSET)] or fullest


def _wants_strings(builder: Builder) -> bool:
    options = builder.options
    if options.dtypes or "string" in options.excluded_dtypes:
        return "string" in options.dtypes
    if any(lookup(op).needs_strings for op in options.ops):
        return True
    if any(domain_of(op) == ML for op in options.ops):  # whoever takes these takes strings
        return builder.rng.random() < 0.4
    return options.strings and not options.timed and builder.rng.random() < STRING_SHARE


def build(
    seed: int,
    index: int,
    options: GraphOptions,
    support: Support | None = None,
    max_opset: int | None = None,
    restarts: int = RESTARTS,
) -> Builder:
    rng, opsets = Random(f"{seed}/{index}"), opsets_for(options, max_opset)
    for is_lenient in (False, True) if support else (False,):
        heeded = Lenient(support) if support and is_lenient else support
        for _ in range(restarts if opsets else 0):
            builder = Builder(rng, rng.choice(opsets), options, heeded)
            if _wants_strings(builder):
                builder.allow_strings()
            is_long = rng.random() < LONG_SHARE / (1 if options.nodes <= FEW_NODES else 10)
            if is_long and not options.timed and builder.has_parallel_operators():
                builder.lengthen()
            with suppress(Stuck):
                builder.grow(options.nodes)
                return builder
    asked = ", ".join(options.ops) or "any operator"
    asked += f" on {', '.join(options.dtypes)}" if options.dtypes else ""
    excluded = (*options.excluded_ops, *options.excluded_dtypes)
    asked += f" without {', '.join(excluded)}" if excluded else ""
    reason = "the back end accepts" if support else "ONNX allows"
    raise BadInput(f"{reason} no graph of {asked}; widen --ops, --dtypes or --opset")


def generate(
    seed: int,
    index: int,
    options: GraphOptions,
    support: Support | None = None,
    max_opset: int | None = None,
) -> Case:
    """A random case. Without `support`, it is a pure function of the arguments."""
    return finish(build(seed, index, options, support, max_opset))


@np.errstate(all="ignore")
def finish(builder: Builder) -> Case:
    draft, inputs = builder.draft, builder.draft.used_inputs()
    outputs = choose_outputs(builder, inputs)
    model, graph = draft.model(builder.opset, outputs)
    runs: list[Run] = [({x.name: x.array for x in inputs}, tuple(y.array for y in outputs))]
    runs *= REPEATS if builder.is_long else 1
    input_sets, reference = zip(*runs, *_further_runs(builder, graph, inputs), strict=True)
    features = draft.features_in(model)
    return Case(model, input_sets, None if builder.options.undefined else reference, features)


def choose_outputs(builder: Builder, inputs: list[Value]) -> list[Value]:
    """Every result that nothing reads, and now and then an intermediate or one of `inputs`."""
    rng, draft, read = builder.rng, builder.draft, builder.draft.read()
    outputs: list[Value] = []
    hidden: list[Value] = []
    for node in draft.nodes:
        results = [y for name in node.outputs if name and (y := draft.values[name]).is_tensor]
        feeds_on = any(value.name in read for value in results)
        for value in results:
            shown = 0.04 if value.name in read else 0.6 if feeds_on else 1
            (outputs if rng.random() < shown else hidden).append(value)
    if not any(value.varied for value in outputs):
        outputs += [value for value in hidden if value.varied][-1:]
    if inputs and rng.random() < 0.02:
        outputs.append(rng.choice(inputs))
    return outputs


def _bindings(builder: Builder) -> Iterable[Binding | None]:
    """The sizes of the symbols in each further input set."""
    symbols = builder.symbols
    if symbols.depends_on_data:
        return
    if not symbols.free:
        if builder.rng.random() < 0.1:
            yield symbols.binding
        return
    if binding := symbols.random_binding():
        yield binding
        yield symbols.random_binding() if builder.rng.random() < 0.3 else None
    elif builder.options.solver:
        builder.draft.solves += 1
        binding = symbols.solve_binding()
        builder.draft.solved += binding is not None
        yield binding


def _further_runs(builder: Builder, graph: Graph, inputs: list[Value]) -> Iterable[Run]:
    for binding in (each for each in _bindings(builder) if each is not None):
        feeds = {value.name: _resampled(builder, value, binding) for value in inputs}
        with suppress(Undefined, Unevaluable, Unrunnable):
            yield feeds, tuple(builder.reference.run(graph, feeds))


def _resampled(builder: Builder, value: Value, binding: Binding) -> Array:
    """Elements of the first set, reshuffled: its range is known to suit every consumer."""
    domain, sizes = builder.draft.domains[value.name], builder.symbols.sizes(value.shape, binding)
    if domain is None or not value.array.size:
        return value.array if value.array.shape == sizes else np.resize(value.array, sizes)
    if isinstance(domain, Custom) or value.dtype == BOOL:
        return domain.sample(builder.data, builder.distribution, sizes, value.dtype)
    return np.asarray(value.array.reshape(-1)[builder.data.integers(0, value.array.size, sizes)])
