import hashlib
import os
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
from onnx import checker

from benchmarks.generation import shape_faults
from benchmarks.reduction import grow
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.onnx.dtypes import GENERATED, widen
from tensorsmith.graphgen.onnx.generate import build, generate, parse_options
from tensorsmith.graphgen.onnx.graph import read_model
from tensorsmith.graphgen.onnx.reference.evaluate import evaluate
from tensorsmith.graphgen.options import GraphOptions


@pytest.fixture(scope="module")
def cases():
    return [generate(0, index, GraphOptions()) for index in range(1000)]


def test_a_thousand_ten_node_models_pass_the_full_checker(cases):
    for case in cases:
        checker.check_model(case.model, full_check=True)
        assert case.node_count == 10


def test_shapes_equal_onnx_inference_and_the_values_at_any_length():
    for index in range(100):
        case = generate(1, index, GraphOptions(nodes=1 + index % 50))
        assert case.node_count == 1 + index % 50
        assert list(shape_faults(case)) == []


def test_axes_suit_the_shape_inference_of_old_opsets():
    options = GraphOptions(nodes=4, ops=("Squeeze", "Unsqueeze"), opset=10)
    for index in range(100):
        checker.check_model(generate(0, index, options).model, full_check=True)


def digest(count):
    hashed = hashlib.sha256()
    for case in (generate(7, index, GraphOptions()) for index in count):
        hashed.update(case.serialized)
        for inputs in case.input_sets:
            hashed.update(b"".join(x.tobytes() for x in inputs.values()))
    return hashed.hexdigest()


def test_another_process_with_another_history_gives_the_same_bytes():
    script = (
        f"import runpy; d = runpy.run_path({__file__!r})['digest']; d([99]); print(d(range(60)))"
    )
    other = subprocess.run(
        [sys.executable, "-c", script],
        env=os.environ | {"PYTHONHASHSEED": "12345", "PYTHONPATH": os.pathsep.join(sys.path)},
        capture_output=True,
        text=True,
        check=True,
    )
    assert other.stdout.strip() == digest(range(60))


def test_graphs_have_every_kind_of_structure(cases):
    seen = Counter()
    for case in cases:
        graph = read_model(case.model)
        made = {name for node in graph.nodes for name in node.outputs if name}
        uses = Counter(name for node in graph.nodes for name in set(node.inputs) & made)
        shapes = [x.shape for x in case.input_sets[0].values()]
        pairs = [(node.op, tuple(node.inputs)) for node in graph.nodes]
        traits = {
            "branch": max(uses.values(), default=0) > 1,
            "join": any(len(made & set(node.inputs)) > 1 for node in graph.nodes),
            "operand used twice": any(
                len(set(i) - {""}) < len([*filter(None, i)]) for _, i in pairs
            ),
            "repeated node": len(set(pairs)) < len(pairs),
            "intermediate output": bool(uses.keys() & set(graph.outputs)),
            "input as output": bool(set(graph.inputs) & set(graph.outputs)),
            "Constant": any(node.op_type == "Constant" for node in case.model.graph.node),
            "initializer": bool(case.model.graph.initializer),
            "captured value": any(body.captures for node in graph.nodes for body in node.bodies),
            "computed shape": any(op == "Reshape" and inputs[1] in made for op, inputs in pairs),
            "several sizes": len({tuple(x.shape for x in s.values()) for s in case.input_sets}) > 1,
            "empty": any(0 in shape for shape in shapes),
            "large": any(np.prod(shape) > 4096 for shape in shapes),
        }
        seen.update(name for name, present in traits.items() if present)
        seen.update(len(shape) for shape in shapes)
        seen.update(x.dtype for x in case.input_sets[0].values())
        seen[f"opset {case.model.opset_import[0].version}"] += 1
    wanted = [*traits, *range(7), *GENERATED, *(f"opset {v}" for v in range(13, 29))]
    assert [trait for trait in wanted if not seen[trait]] == []


def test_outputs_are_finite_and_seldom_all_single_valued(cases):
    outputs = [[widen(y) for y in case.reference[0]] for case in cases]
    assert all(np.isfinite(y).all() for ys in outputs for y in ys)
    assert sum(all(len(np.unique(y)) <= 1 for y in ys) for ys in outputs) < 50


def test_z3_shapes_at_least_a_tenth_of_the_graphs():
    assert sum(build(2, index, GraphOptions()).draft.solved > 0 for index in range(400)) >= 40


def test_special_values_appear_only_when_asked_for(cases):
    def has_nan(case):
        return any(np.isnan(widen(x)).any() for x in case.input_sets[0].values())

    assert not any(map(has_nan, cases))
    assert any(has_nan(generate(0, index, GraphOptions(special=True))) for index in range(20))


def test_options_focus_the_graphs_in_any_letter_case():
    options = parse_options(6, "conv, RELU", "Float16", 17)
    for index in range(20):
        case = generate(0, index, options)
        assert {node.op_type for node in case.model.graph.node} <= {"Conv", "Relu", "Constant"}
        assert {x.dtype.name for x in case.input_sets[0].values()} == {"float16"}
        assert case.model.opset_import[0].version == 17


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((5, "Covn", None, None), "Did you mean Conv?"),
        ((5, None, "flaot32", None), "Did you mean float32?"),
        ((5, "Gelu", None, 13), "opset 13 has no Gelu"),
        ((0, None, None, None), "--nodes is 0"),
        ((5, None, None, 6), "--opset is 6"),
    ],
)
def test_bad_options_name_their_cause(arguments, message):
    with pytest.raises(BadInput, match=message):
        parse_options(*arguments)


def test_options_that_admit_no_graph_are_bad_input():
    with pytest.raises(BadInput, match="no graph of Sqrt on bool"):
        generate(0, 0, parse_options(3, "Sqrt", "bool", None))


def test_a_buried_case_keeps_its_outputs(cases):
    case = cases[0]
    buried = grow(grow(case, 10, seed=1), 10, seed=2)
    checker.check_model(buried.model, full_check=True)
    assert buried.node_count == 30
    for y, expected in zip(
        evaluate(buried.model, buried.input_sets[0]), case.reference[0], strict=False
    ):
        np.testing.assert_array_equal(y, expected)


def test_the_branches_of_an_if_take_only_the_dtypes_that_their_nodes_allow():
    options = GraphOptions(nodes=2, ops=("If",), dtypes=("float8_e5m2",), opset=19)
    for index in range(30):
        checker.check_model(generate(0, index, options).model, full_check=True)
