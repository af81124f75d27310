"""The synthesizer: validity, diversity, speed, and what z3 adds."""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np
import onnx

from benchmarks.bare import bare_seconds
from benchmarks.figure import Figure, Figures, Setting
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.dtypes import widen
from tensorsmith.graphgen.onnx.generate import build, finish, generate
from tensorsmith.graphgen.onnx.graph import all_nodes
from tensorsmith.graphgen.onnx.reference.evaluate import trace
from tensorsmith.graphgen.onnx.schemas import NEWEST_OPSET
from tensorsmith.graphgen.onnx.site import MAX_RANK
from tensorsmith.graphgen.options import GraphOptions
from tensorsmith.graphgen.relax.generate import generate as generate_relax
from tensorsmith.graphgen.relax.registry import operators as relax_operators

TEN_NODES = GraphOptions(nodes=10)


def shape_faults(case: Case) -> Iterator[str]:
    """Where ONNX's inference, left to itself, or the model's own types differ from the values."""
    bare = onnx.ModelProto()
    bare.CopyFrom(case.model)
    del bare.graph.output[:]
    try:
        inferred = onnx.shape_inference.infer_shapes(bare, strict_mode=True, data_prop=True).graph
    except onnx.shape_inference.InferenceError:  # following values, it cannot broadcast a matrix
        inferred = onnx.shape_inference.infer_shapes(bare, strict_mode=True).graph
    for inputs, outputs in zip(case.input_sets, case.reference or (), strict=True):
        values, symbols = trace(case.model, inputs), dict[str, int]()
        for name, output in zip(case.output_names, outputs, strict=True):
            if not np.array_equal(values[name], output, equal_nan=output.dtype.kind == "f"):
                yield f"{name} is not what the builder recorded"
        for info in (*case.model.graph.input, *case.model.graph.output, *inferred.value_info):
            declared, value = info.type.tensor_type, values[info.name]
            if not info.type.HasField("tensor_type"):
                continue
            if declared.elem_type != onnx.helper.np_dtype_to_tensor_dtype(value.dtype):
                yield f"{info.name} is {value.dtype}"
            sizes = [
                symbols.setdefault(dim.dim_param, size)
                if dim.dim_param
                else dim.dim_value
                if dim.WhichOneof("value")
                else size
                for dim, size in zip(
                    declared.shape.dim, (*value.shape, *[0] * MAX_RANK), strict=False
                )
            ]
            if declared.HasField("shape") and tuple(sizes) != value.shape:
                yield f"{info.name} has shape {value.shape}, not {sizes}"


def validity(setting: Setting) -> Figures:
    """Graphs of 1 to 50 nodes go through ONNX's full checker. The shapes that it infers are then
    compared with those of the values."""
    graphs, valid, agreeing = setting.scaled(20_000), 0, 0
    for index in range(graphs):
        case = generate(0, index, GraphOptions(nodes=1 + index % 50))
        with suppress(onnx.checker.ValidationError, onnx.shape_inference.InferenceError):
            onnx.checker.check_model(case.model, full_check=True)
            valid += 1
            agreeing += not any(shape_faults(case))
    yield Figure("graphs that pass", f"{valid:,} of {graphs:,}")
    yield Figure("graphs whose shapes agree", f"{agreeing:,} of {graphs:,}")


def operators(setting: Setting) -> Figures:
    """The operators in 5,000 ten-node graphs with `com.microsoft` allowed, and in 1,000 more at
    ONNX's newest opset, which is drawn only on request or for a back end that accepts it."""

    def found(count: int, options: GraphOptions) -> set[tuple[str, str]]:
        models = (generate(0, index, options).model for index in range(setting.scaled(count)))
        return {(node.domain, node.op_type) for model in models for node in all_nodes(model.graph)}

    usual = found(5000, replace(TEN_NODES, domains=("com.microsoft",)))
    newest = found(1000, replace(TEN_NODES, opset=NEWEST_OPSET))
    standard = {("", schema.name) for schema in onnx.defs.get_all_schemas() if not schema.domain}
    of_onnx = f"ONNX has {len(standard)}"
    yield Figure("standard operators", str(len((usual | newest) & standard)), of_onnx)
    yield Figure("without the newest opset", str(len(usual & standard)))
    yield Figure("operators of `com.microsoft`", str(sum(bool(domain) for domain, _ in usual)))
    programs = (generate_relax(0, index, TEN_NODES) for index in range(setting.scaled(1500)))
    used = {each.op for program in programs for each in program.operations}
    yield Figure("Relax operators, in 1,500 programs", str(len(used & relax_operators().keys())))


def diversity(setting: Setting) -> Figures:
    """What 300 ten-node graphs hold. NNSmith's counts are those of its commit bc0af42, and are not
    measured again."""
    graphs, operators, typed, edges = 300, set(), set(), set[tuple[str, str]]()
    finite = single_valued = 0
    for index in range(graphs):
        case = generate(0, index, TEN_NODES)
        values = trace(case.model, case.input_sets[0])
        nodes = [node for node in case.model.graph.node if node.op_type != "Constant"]
        producers = {name: node.op_type for node in nodes for name in node.output if name}
        for node in nodes:
            operators.add(node.op_type)
            if isinstance(result := values[next(filter(None, node.output))], np.ndarray):
                typed.add((node.op_type, result.dtype))
            edges.update(
                (producers[name], node.op_type) for name in node.input if name in producers
            )
        outputs = [widen(values[name]) for name in case.output_names]
        finite += all(np.isfinite(y).all() for y in outputs)
        single_valued += all(len(np.unique(y)) <= 1 for y in outputs)
    yield Figure("operators", str(len(operators)), "NNSmith: 58")
    yield Figure("(operator, dtype) pairs", str(len(typed)), "NNSmith: 255")
    yield Figure("producer-consumer pairs", f"{len(edges):,}", "NNSmith: 1,225")
    yield Figure("graphs whose outputs are all finite", str(finite), "NNSmith: 295")
    yield Figure("graphs whose outputs each hold one value", str(single_valued), "NNSmith: 72")


def generation(setting: Setting) -> Figures:
    """CPU time to make a graph with its values, in turns of 20 graphs with the baselines."""
    bare_seconds(generate(1, index, TEN_NODES) for index in range(50))  # imports and caches
    turns, ten_s, hundred_s, bare_s = setting.scaled(100), 0.0, 0.0, 0.0
    for turn in range(turns):
        started = time.process_time()
        cases = [generate(0, 20 * turn + k, TEN_NODES) for k in range(20)]
        between = time.process_time()
        generate(0, turn, GraphOptions(nodes=100))
        ten_s, hundred_s = ten_s + between - started, hundred_s + time.process_time() - between
        bare_s += bare_seconds(cases)
    ten, bare = (f"{1000 * seconds / turns / 20:.1f} ms" for seconds in (ten_s, bare_s))
    yield Figure("ten nodes", ten, f"bare ONNX Runtime compiles and runs them in {bare}")
    yield Figure("a hundred nodes", f"{1000 * hundred_s / turns:.0f} ms", f"ten: {ten}")


def _fitted_operands(case: Case) -> set[tuple[str, str, int]]:
    """Edges into an operand whose shape its node dictates, from a node that changed a shape."""
    values, found = trace(case.model, case.input_sets[0]), set()
    nodes = [node for node in case.model.graph.node if any(node.input)]
    reshaping = {
        node.output[0]: node.op_type
        for node in nodes
        if node.output[0] and values[node.output[0]].size > 1
        if all(values[name].shape != values[node.output[0]].shape for name in node.input if name)
    }
    for node in nodes:
        for slot, name in enumerate(node.input):
            if slot and name in reshaping and name != node.input[0] and node.op_type in _DICTATING:
                found.add((reshaping[name], node.op_type, slot))
    return found


_DICTATING = {"Conv", "ConvTranspose", "Gemm", "RNN", "GRU", "LSTM", "Attention", "GridSample"}
_DICTATING |= {"BatchNormalization", "InstanceNormalization", "ScatterElements", "ScatterND"}


def solver(setting: Setting) -> Figures:
    """The same seeds for ten-node graphs, with z3 and with random sizes alone."""
    graphs = setting.scaled(3000)
    ours, drawn = (_solved(graphs, replace(TEN_NODES, solver=on)) for on in (True, False))
    for what, result in ours.items():
        yield Figure(what, result, f"without z3: {drawn[what]}")


def _solved(graphs: int, options: GraphOptions) -> dict[str, str]:
    shaped = symbolic = resized = 0
    edges: list[tuple[str, str, int]] = []
    for index in range(graphs):
        case = finish(builder := build(0, index, options))
        edges += _fitted_operands(case)
        shaped += builder.draft.solved > 0
        symbolic += bool(builder.symbols.free)
        resized += len({tuple(x.shape for x in inputs.values()) for inputs in case.input_sets}) > 1
    return {
        f"graphs that z3 shaped, of {graphs:,}": f"{shaped / graphs:.0%}",
        "weights, states or updates from a node that changes a shape": str(len(edges)),
        "kinds of those": str(len(set(edges))),
        "symbolic graphs with inputs of several sizes": f"{resized / max(symbolic, 1):.0%}",
    }
