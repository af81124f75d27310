"""The synthesizer's figures: validity, diversity, speed, and what z3 adds.

python -m benchmarks.generation [validity|diversity|speed|solver]... [--graphs N]
"""

import argparse
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np
import onnx
import onnxruntime

from graphgen.building.site import MAX_RANK
from graphgen.case import Case
from graphgen.dtypes import BFLOAT16, widen
from graphgen.generate import build, finish, generate
from graphgen.options import GraphOptions
from graphgen.reference.evaluate import trace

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


def validity(graphs: int) -> None:
    invalid = 0
    for index in range(graphs):
        case = generate(0, index, GraphOptions(nodes=1 + index % 50))
        try:
            onnx.checker.check_model(case.model, full_check=True)
            fault = next(shape_faults(case), None)
        except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError) as error:
            fault = str(error)
        if fault:
            invalid += 1
            print(f"  graph {index}: {fault[:300]}", flush=True)
    print(f"validity: {graphs - invalid} of {graphs} graphs of 1 to 50 nodes are valid")


def diversity(graphs: int) -> None:
    operators, typed, edges = set(), set(), set()
    finite = single_valued = 0
    for index in range(graphs):
        case = generate(0, index, TEN_NODES)
        values = trace(case.model, case.input_sets[0])
        nodes = [node for node in case.model.graph.node if node.op_type != "Constant"]
        producers = {name: node.op_type for node in nodes for name in node.output if name}
        for node in nodes:
            operators.add(node.op_type)
            typed.add((node.op_type, values[next(filter(None, node.output))].dtype))
            edges.update(
                (producers[name], node.op_type) for name in node.input if name in producers
            )
        outputs = [widen(values[name]) for name in case.output_names]
        finite += all(np.isfinite(y).all() for y in outputs)
        single_valued += all(len(np.unique(y)) <= 1 for y in outputs)
    print(
        f"diversity of {graphs} ten-node graphs: {len(operators)} operators, "
        f"{len(typed)} (operator, result dtype) pairs, {len(edges)} producer-consumer pairs, "
        f"{finite / graphs:.1%} finite, {single_valued / graphs:.1%} only single-valued"
    )


def _cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def _bare_onnxruntime(case: Case) -> float | None:
    """Its time to compile and run the case; None if it will not, or if numpy cannot feed it."""
    if any(x.dtype == BFLOAT16 for x in case.input_sets[0].values()):
        return None
    options, data = onnxruntime.SessionOptions(), case.serialized
    options.intra_op_num_threads, options.log_severity_level = 1, 4

    def compile_and_run() -> None:
        session = onnxruntime.InferenceSession(
            data, options, ["CPUExecutionProvider"], enable_fallback=0
        )
        for inputs in case.input_sets:
            session.run(None, dict(inputs))

    with suppress(Exception):
        return _cpu_seconds(compile_and_run)
    return None


def speed(graphs: int) -> None:
    """The three are timed in turns of 20 graphs, so that a busy machine slows them alike."""
    for index in range(50):  # imports and caches
        _bare_onnxruntime(generate(1, index, TEN_NODES))
    small, large, bare = [], [], []
    for turn in range(graphs // 20):
        start = time.process_time()
        cases = [generate(0, 20 * turn + k, TEN_NODES) for k in range(20)]
        small.append((time.process_time() - start) / 20)
        bare += filter(None, map(_bare_onnxruntime, cases))
        start = time.process_time()
        generate(0, turn, GraphOptions(nodes=100))
        large.append(time.process_time() - start)
    ten, hundred, runtime = (float(np.mean(times)) for times in (small, large, bare))
    print(
        f"speed: a ten-node graph takes {ten * 1e3:.2f} ms ({1 / ten:.0f} a CPU-second), "
        f"{ten / runtime:.2f} times the {runtime * 1e3:.2f} ms of bare ONNX Runtime at `all` "
        f"(on the {len(bare)} that it runs); "
        f"a 100-node graph takes {hundred / ten:.1f} times as long"
    )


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


def solver(graphs: int) -> None:
    for options in (TEN_NODES, replace(TEN_NODES, solver=False)):
        shaped = fitted = symbolic = resized = 0
        kinds: set[tuple[str, str, int]] = set()
        for index in range(graphs):
            builder = build(0, index, options)
            case = finish(builder)
            edges = _fitted_operands(case)
            shaped, fitted, kinds = (
                shaped + (builder.draft.solved > 0),
                fitted + len(edges),
                kinds | edges,
            )
            symbolic += bool(builder.symbols.free)
            resized += (
                len({tuple(x.shape for x in inputs.values()) for inputs in case.input_sets}) > 1
            )
        print(
            f"{'with z3' if options.solver else 'draws alone'}: z3 shaped {shaped / graphs:.1%} of "
            f"{graphs} graphs; {fitted} weights, states or updates come from a node that changes "
            f"a shape, in {len(kinds)} kinds; {resized} of {symbolic} symbolic graphs have "
            "inputs of several sizes"
        )


FIGURES = {validity: 20_000, diversity: 300, speed: 2_000, solver: 3_000}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("figures", nargs="*")
    parser.add_argument("--graphs", type=int)
    arguments = parser.parse_args()
    for figure, graphs in FIGURES.items():
        if figure.__name__ in arguments.figures or not arguments.figures:
            figure(arguments.graphs or graphs)


if __name__ == "__main__":
    main()
