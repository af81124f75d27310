"""What exporters write, beyond the operators: names, open sizes, files, strings and long axes."""

from random import Random

import numpy as np
import pytest
from onnx import checker, parser

from tensorsmith.backends.compiler import compiler_of, parse_spec
from tensorsmith.graphgen.containers import layout_of
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.exported import as_exported, without_node_names
from tensorsmith.graphgen.onnx.generate import generate
from tensorsmith.graphgen.onnx.graph import all_nodes, read_model
from tensorsmith.graphgen.onnx.reference.evaluate import evaluate
from tensorsmith.graphgen.options import GraphOptions

FEW = GraphOptions(2, ("Add", "LinearClassifier", "Transpose"), ("float32", "int64"))


@pytest.fixture(scope="module")
def exported():
    plain = [generate(0, index, FEW) for index in range(60)]
    return [as_exported(case, Random(seed)) for seed, case in enumerate(plain * 12)]


def test_each_habit_is_written(exported):
    traits = {trait for case in exported if case.original for trait in case.original.traits}
    assert traits == {"external", "minus one", "shared names"}
    assert any(case.has_containers for case in exported)
    assert any(":" in name for case in exported for name in case.input_names)
    named = next(case for case in exported if all(node.name for node in case.nodes))
    assert not any(node.name for node in without_node_names(named).nodes)


def test_a_stored_case_computes_what_was_generated(exported):
    for case in (each for each in exported[:180] if each.input_sets[0]):
        stored = Case.unpack(*case.pack())
        checker.check_model(stored.model, full_check=True)
        results = evaluate(stored.model, stored.input_sets[0])
        for y, expected in zip(results, case.reference[0], strict=True):
            assert layout_of(y) == layout_of(expected) and np.array_equal(y, expected)


def test_a_quirk_that_the_compiler_refuses_is_left_out():
    case = generate(0, 0, GraphOptions(3, ("Add",)))
    written = (as_exported(case, Random(seed), ["shared names"]) for seed in range(200))
    assert not any(each.original and "shared names" in each.original.quirks for each in written)


def test_strings_are_generated_only_for_a_back_end_that_takes_them():
    def has_strings(options):
        return any("object" in generate(0, index, options).dtypes for index in range(80))

    assert has_strings(GraphOptions(3, strings=True)) and not has_strings(GraphOptions(3))
    assert not has_strings(GraphOptions(3, strings=True, excluded_dtypes=("string",)))


def test_the_branches_of_an_if_may_differ_in_rank():
    cases = (generate(0, index, GraphOptions(1, ("If",), opset=17)) for index in range(20))
    nodes = (node for case in cases for node in all_nodes(case.model.graph) if node.op_type == "If")
    ranks = ({len(a.g.output[0].type.tensor_type.shape.dim) for a in n.attribute} for n in nodes)
    assert any(len(each) > 1 for each in ranks)


def test_output_padding_reaches_past_the_stride():
    def is_past(index):
        (node,) = read_model(generate(0, index, GraphOptions(1, ("ConvTranspose",))).model).nodes
        extras = node.get("output_padding", [0])
        return max(np.subtract(extras, node.get("strides", 1))) >= 0

    assert any(map(is_past, range(200)))


def test_thousands_of_indices_run_several_times_and_on_threads():
    cases = (generate(0, index, GraphOptions(1, ("ScatterND",))) for index in range(300))
    long = next(
        case for case in cases if len(case.input_sets) == 3 and not case.reference[0][0].size < 1500
    )
    spec = parse_spec("onnxruntime:all")
    attempts = compiler_of(spec).options.attempts
    threads = [each.get("option.intra_op_num_threads") for each in attempts(spec, None, long)]
    assert not threads[0] and {"2", "4"} <= {*threads}
    assert attempts(spec, None, generate(0, 0, GraphOptions(1, ("Size",)))) == [spec]


def test_threads_are_tried_on_a_tensor_that_only_a_node_makes_large():
    def attempts(rows):
        model = parser.parse_model(
            f"""<ir_version: 9, opset_import: ["" : 18]> g (float[4] x) => (float[{rows}, 4] y)
            <int64[2] n = {{{rows}, 4}}> {{ y = Expand(x, n) }}"""
        )
        case, spec = Case(model, ({"x": np.ones(4, np.float32)},)), parse_spec("onnxruntime:all")
        return compiler_of(spec).options.attempts(spec, None, case)

    assert len(attempts(2)) == 1 < len(attempts(4096))
