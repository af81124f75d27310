"""Cases made from other cases: cut, shrunk, equivalent, broken, or given inputs."""

from collections import Counter

import numpy as np
import pytest
from onnx import checker, parser, shape_inference

from tensorsmith.backends.outcome import Outcome, Status
from tensorsmith.graphgen.errors import BadInput, Unrunnable
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.cut import isolate
from tensorsmith.graphgen.onnx.derived.equivalents import EQUIVALENTS, equivalent
from tensorsmith.graphgen.onnx.derived.invalid import break_one_constraint
from tensorsmith.graphgen.onnx.derived.shrink import smaller_shapes
from tensorsmith.graphgen.onnx.feeds import make_inputs
from tensorsmith.graphgen.onnx.files.reading import case_of
from tensorsmith.graphgen.onnx.generate import generate
from tensorsmith.graphgen.onnx.reference.evaluate import evaluate, trace
from tensorsmith.graphgen.options import GraphOptions
from tensorsmith.oracles.numeric.oracle import Oracle

CASES = [generate(5, index, GraphOptions(nodes=6)) for index in range(60)]


def model(text):
    return parser.parse_model(f'<ir_version: 10, opset_import: ["" : 21, "acme" : 1]> main {text}')


def test_an_isolated_node_gives_what_it_gave_in_its_graph():
    for case in CASES[:20]:
        values = trace(case.model, case.input_sets[0])
        for index, node in enumerate(case.model.graph.node):
            if node.op_type != "Constant":
                alone = isolate(case, index)
                checker.check_model(alone.model, full_check=True)
                outputs = evaluate(alone.model, alone.input_sets[0])
                for name, y in zip(alone.output_names, outputs, strict=True):
                    np.testing.assert_array_equal(y, values[name])


def equivalents(case, seed):
    return {name: other for name in EQUIVALENTS if (other := equivalent(case, name, seed))}


def test_every_kind_of_equivalent_keeps_the_outputs():
    kinds = Counter()
    for seed, case in enumerate(CASES):
        oracle = Oracle(case)
        for name, variant in equivalents(case, seed).items():
            kinds[name] += 1
            assert variant.serialized != case.serialized
            verdict = oracle.judge(Outcome(Status.RAN, Oracle(variant).expected))
            assert verdict.kind == "ok", (seed, name, verdict)
    assert len(kinds) == 12


def test_a_model_with_an_unknown_operator_has_equivalents_too():
    graph = model("(float[2,3] x) => (float[2,3] y) { t = Relu(x) y = acme.Magic(t) }")
    names = set(equivalents(Case(graph, make_inputs(graph, {})), 0))
    assert {"an algebraic identity", "symbolic shapes", "nodes inside a function"} <= names


def test_a_broken_graph_really_is_invalid():
    for seed, case in enumerate(CASES):
        broken = break_one_constraint(case, seed).case
        with pytest.raises((checker.ValidationError, shape_inference.InferenceError, Unrunnable)):
            checker.check_model(broken.model, full_check=True)
            evaluate(broken.model, broken.input_sets[0])


def test_shrinking_solves_sizes_that_depend_on_each_other():
    graph = model(
        """(float[2,4,9,9] x, float[6,2,3,3] w) => (float[2,96] y) <int64[2] flat = {2, 96}> {
            c = Conv<group = 2, strides = [2, 2]>(x, w)
            y = Reshape(c, flat)
        }"""
    )
    smallest = next(smaller_shapes(Case(graph, make_inputs(graph, {}))))
    checker.check_model(smallest.model, full_check=True)
    assert smallest.input_sets[0]["x"].shape == (1, 2, 1, 1)
    assert evaluate(smallest.model, smallest.input_sets[0])[0].size == 2


def test_made_inputs_suit_each_table_and_domain():
    graph = model(
        """(int64[N] big, int64[N] small, float[3] x) => (float[N] a, float[N] b, float[3] y)
        <int64[1] rows = {500}, float[2] pair = {1, 2}> {
            table = ConstantOfShape(rows)
            a = Gather(table, big)
            b = Gather(pair, small)
            y = Log(x)
        }"""
    )
    (inputs,) = make_inputs(graph, {"big": [40]})
    assert inputs["small"].shape == (40,)
    assert inputs["big"].max() > 9
    assert all(np.isfinite(y).all() for y in evaluate(graph, inputs))


def test_a_model_that_no_made_inputs_suit_asks_for_some():
    graph = model("(float[N, 2] x) => (float[7] y) <int64[1] s = {7}> { y = Reshape(x, s) }")
    with pytest.raises(BadInput, match="--inputs or --shape"):
        case_of(graph, None)
