"""Patterns, mutations and seeds. A new pattern or mutation is tested without a new test."""

from collections import Counter
from contextlib import suppress
from random import Random

import numpy as np
import onnx
import pytest

from tensorsmith.graphgen.onnx import chains
from tensorsmith.graphgen.onnx.building.builder import Stuck
from tensorsmith.graphgen.onnx.building.composer import Composer
from tensorsmith.graphgen.onnx.building.traced import Traced
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.context import TIMED_ELEMENT_BUDGET, Reject
from tensorsmith.graphgen.onnx.derived.seeds import PIECE_NODES, pieces_of
from tensorsmith.graphgen.onnx.directed import DirectedGenerator
from tensorsmith.graphgen.onnx.files.checking import flaw
from tensorsmith.graphgen.onnx.generate import generate
from tensorsmith.graphgen.onnx.graph import passes_checker, read_model
from tensorsmith.graphgen.onnx.mutation.inputs import free_inputs
from tensorsmith.graphgen.onnx.mutation.mutate import MUTATIONS
from tensorsmith.graphgen.onnx.mutation.restated import RESTATEMENTS
from tensorsmith.graphgen.onnx.mutation.validity import rule_admits
from tensorsmith.graphgen.onnx.patterns import patterns
from tensorsmith.graphgen.onnx.reference.evaluate import evaluate
from tensorsmith.graphgen.options import GraphOptions

HEADER = '<ir_version: 10, opset_import: ["" : 21]> g '


def parsed(text, **inputs):
    return Case(onnx.parser.parse_model(HEADER + text), (inputs,))


def assert_sound(case):
    assert flaw(case.model) is None
    for inputs, recorded in zip(case.input_sets, case.reference, strict=True):
        for actual, expected in zip(evaluate(case.model, inputs), recorded, strict=True):
            assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
            assert actual.tobytes() == expected.tobytes()


def successes(make, tries, enough):
    made = []
    for _ in range(tries):
        with suppress(Reject, Stuck), np.errstate(all="ignore"):
            made.append(make())
        if len(made) == enough:
            break
    return made


@pytest.mark.parametrize("name", patterns())
def test_a_pattern_gives_valid_graphs_with_their_values(name):
    domains = ("ai.onnx.ml",) * (name == "encoded_twice")
    directed = DirectedGenerator(Random(name), GraphOptions(domains=domains))
    cases = successes(lambda: directed.finish(directed.compose(patterns()[name])), 12, 3)
    assert len(cases) == 3
    for case in cases:
        assert_sound(case)


@pytest.mark.parametrize("name", MUTATIONS)
def test_a_mutation_gives_another_valid_graph(name):
    directed = DirectedGenerator(Random(name), GraphOptions())
    parents = successes(lambda: directed.compose(directed.random_pattern({})), 150, 100)

    def mutant():
        parent = directed.rng.choice(parents)
        child = MUTATIONS[name][0](directed.builder, parent, parents)
        return parent.case(), directed.finish(child)

    pairs = successes(mutant, 600, 6)
    assert len(pairs) == 6
    for _, child in pairs:
        assert_sound(child)

    def content(case):
        return case.serialized, [x.tobytes() for x in case.input_sets[0].values()]

    assert sum(content(parent) != content(child) for parent, child in pairs) >= 4


def test_no_mutant_gives_a_window_a_size_that_its_rule_forbids():
    directed = DirectedGenerator(Random(0), GraphOptions(ops=("HannWindow",)))
    parent = Traced.read(parsed("() => (float[4] y) <int64 n = {4}> { y = HannWindow(n) }"))
    mutants = successes(lambda: directed.mutate(parent).case(), 400, 400)
    assert mutants
    assert all(evaluate(case.model, case.input_sets[0])[0].size for case in mutants)


def test_near_misses_keep_to_the_flags():
    options = GraphOptions(ops=("Add", "Div", "Mul", "Sub"), dtypes=("int32",), opset=14)
    directed = DirectedGenerator(Random(0), options)
    cases = successes(
        lambda: directed.finish(directed.mutate(directed.compose(directed.random_pattern({})))),
        2000,
        10,
    )
    assert len(cases) == 10
    for case in cases:
        assert {node.op_type for node in case.model.graph.node} <= {*options.ops, "Constant"}
        assert {x.dtype.name for x in case.input_sets[0].values()} <= {"int32"}
        assert case.model.opset_import[0].version == 14


@pytest.mark.parametrize(("slope", "is_valid"), [([3], True), ([2, 2, 3], False)])
def test_a_node_must_satisfy_its_rule_where_the_checker_is_silent(slope, is_valid):
    text = f"(float[2, 3] x, float{slope} s) => (float[2, 3] y) {{ y = PRelu(x, s) }}"
    case = parsed(text, x=np.ones((2, 3), "f"), s=np.ones(slope, "f"))
    assert flaw(case.model) is None
    graph = read_model(case.model)
    arrays = {**case.input_sets[0], "y": np.ones((2, 3), "f")}
    draft = Traced.cut(graph, arrays, [0]).draft
    assert rule_admits(draft.nodes[0], draft.values, Random(0), tries=400) == is_valid


def test_inputs_that_steer_a_node_are_not_searched():
    text = """(float[4] x, int64[1] i, float[1] z) => (float[1] y) {
        k = Abs(i)  g = Gather(x, k)  y = Add(g, z) }"""
    assert free_inputs(read_model(parsed(text).model)) == ["x", "z"]


def test_a_large_model_is_cut_into_small_sound_pieces():
    pieces = list(pieces_of(generate(3, 0, GraphOptions(nodes=45))))
    assert len(pieces) > 20 and max(piece.node_count for piece in pieces) <= max(PIECE_NODES)
    for piece in pieces[:20]:
        assert_sound(piece)


def test_an_operator_without_a_rule_is_varied_from_its_recorded_call():
    x = np.random.default_rng(0).normal(size=(2, 3, 3)).astype("f")
    (seed,) = pieces_of(parsed("(float[2, 3, 3] x) => (float[2] y) { y = Det(x) }", x=x))
    directed = DirectedGenerator(Random(0), GraphOptions())
    cases = successes(lambda: directed.finish(directed.mutate(Traced.read(seed))), 200, 60)
    kept = [case for case in cases if any(n.op_type == "Det" for n in case.model.graph.node)]
    assert len({x.shape for case in kept for x in case.input_sets[0].values()}) > 3
    for case in kept:
        assert_sound(case)


@pytest.mark.parametrize(
    ("op", "numbers"), [("Reshape", [[3]]), ("Squeeze", []), ("Unsqueeze", 0), ("Expand", [1] * 36)]
)
def test_a_list_that_only_the_checker_takes_is_rejected(op, numbers):
    g = Composer(DirectedGenerator(Random(0), GraphOptions()).builder(21))
    x = g.input(1, 3)
    g.node(op, x, g.index({"Reshape": [3], "Expand": [1]}.get(op, [0])))
    with pytest.raises(Reject):
        g.node(op, x, g.index(numbers))


def test_an_enlarged_pattern_is_sound_and_within_the_budget():
    grown = 0
    for seed in range(25):
        directed = DirectedGenerator(Random(seed), GraphOptions())
        with suppress(Reject):
            traced = directed.enlarged(directed.compose(directed.random_pattern({})))
            assert_sound(traced.case())
            largest = max(value.array.size for value in traced.draft.values.values())
            assert largest <= TIMED_ELEMENT_BUDGET
            grown += largest > 2**14
    assert grown >= 8


@pytest.mark.parametrize(("length", "is_valid"), [(2, True), (1, False)])
def test_a_rule_is_replayed_with_every_attribute_that_the_node_has(length, is_valid):
    case = parsed(
        f"""(float[1,2,3] x, float[2,1,1] w, float[{length}] b) => (float[1,2,3] y) {{
        y = ConvTranspose<group = 2>(x, w, b) }}""",
        **{
            n: np.ones(s, np.float32)
            for n, s in [("x", (1, 2, 3)), ("w", (2, 1, 1)), ("b", length)]
        },
    )
    draft = Traced.read(case).draft
    answers = (rule_admits(draft.nodes[0], draft.values, Random(seed)) for seed in range(10))
    assert any(answers) == is_valid


def test_an_index_must_be_in_range_even_if_nothing_is_gathered():
    g = Composer(DirectedGenerator(Random(0), GraphOptions()).builder(21))
    x = g.input(0, 2)
    assert g.Gather(x, g.index([-2, 1]), axis=1).shape == [0, 2]
    with pytest.raises(Reject):
        g.Gather(x, g.index([2]), axis=1)


@pytest.mark.parametrize("name", RESTATEMENTS)
def test_a_restatement_is_another_model_with_the_same_results(name):
    directed, way = DirectedGenerator(rng := Random(name), GraphOptions()), RESTATEMENTS[name]
    valid = 0
    for parent in successes(lambda: directed.compose(directed.random_pattern({})), 60, 40):
        before = parent.case()
        for _, place in list(way.places(parent))[:1]:
            try:
                child = way.make(parent, place, rng)
            except Reject:
                continue
            assert child.serialized != before.serialized == parent.case().serialized
            for own, old in zip(child.reference[0], before.reference[0], strict=False):
                assert own.tobytes() == old.tobytes()
            if passes_checker(child.model):
                assert_sound(child)
                valid += 1
    assert valid >= 3


def test_chains_reach_every_pair_before_they_wear_one_out():
    ops, tested = ("Add", "Relu", "Transpose", "Reshape", "Concat"), Counter()
    directed = DirectedGenerator(Random(0), GraphOptions())
    for _ in range(60):
        with suppress(Reject):
            traced = chains.chain(directed, ops, 2, tested.__getitem__)
            assert_sound(traced.case())
            tested.update(chains.traits_of([node.op for node in traced.draft.nodes]))
    assert {f"chain {a} {b}" for a in ops for b in ops} <= tested.keys()
    assert max(tested.values()) <= 5


def test_no_mutant_has_an_index_that_its_rule_would_not_draw():
    directed = DirectedGenerator(Random(0), GraphOptions())
    text = """(float[1, 1, 2] x) => (float[1, 1, 4] y) <int64[1, 1, 2] at = {1, 3}>
        { y = MaxUnpool<kernel_shape = [2], strides = [2]>(x, at) }"""
    parent = Traced.read(parsed(text, x=np.float32([[[1, 2]]])))
    mutate = MUTATIONS["setting_within_its_rule"][0]
    assert not successes(lambda: mutate(directed.builder, parent, ()), 20, 1)
