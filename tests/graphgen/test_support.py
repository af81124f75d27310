import json
import re
from random import Random

from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.cut import node_features
from tensorsmith.graphgen.onnx.generate import generate
from tensorsmith.graphgen.options import GraphOptions
from tensorsmith.graphgen.support import Support

OPTIONS = GraphOptions(nodes=5, ops=("Relu", "Neg", "Pad", "Softmax"), opset=21)


def refuses(features):
    """A compiler with no float64 Relu, and no reflecting Pad of rank 3."""
    pair = {"Pad mode=reflect", "Pad operand 0 rank 3"}
    return "Relu@14:float64" in features or pair <= features


def refused_graphs(support, indices):
    count = 0
    for index in indices:
        nodes = node_features(generate(0, index, OPTIONS, support))
        count += any(map(refuses, nodes))
        for features in nodes:
            (support.refuse if refuses(features) else support.accept)(features)
    return count


def test_refusals_are_learned_without_losing_what_is_accepted():
    support = Support()
    unlearned = sum(refused_graphs(Support(), [index]) for index in range(1300, 1600))
    refused_graphs(support, range(1000, 1300))
    assert refused_graphs(support, range(1300, 1600)) < unlearned / 5
    assert support.dtypes_of("Relu")["float64"] is False
    assert support.dtypes_of("Relu")["float32"] is True
    assert "Pad mode=reflect" in support.accepted


def test_an_acceptance_clears_wrong_blame():
    support, node = Support(), frozenset({"Abs@13:int8", "Abs empty"})
    for _ in range(5):
        support.refuse(node)
    assert not support.allows(node, Random(0))
    support.accept(node)
    assert support.knows(node) and support.allows(node, Random(0))


def test_a_run_of_refusals_does_not_hide_the_dtypes_that_were_never_tried():
    support, only_relu = Support(), GraphOptions(nodes=3, ops=("Relu",), opset=21)
    refused = {f"Relu@14:{dtype}" for dtype in ("int16", "int64", "float16", "float64", "bfloat16")}
    for signature in [*refused] * 4:
        support.refuse(frozenset({signature, "Relu operand 0 variable"}))
    for index in range(10):
        assert refused.isdisjoint(
            set().union(*node_features(generate(0, index, only_relu, support)))
        )


def test_knowledge_survives_storage_and_merging():
    learned, merged = Support(), Support()
    refused_graphs(learned, range(150))
    for _ in range(2):
        merged.merge(Support.from_json(json.loads(json.dumps(learned.to_json()))))
    assert (merged.accepted, merged.blame) == (learned.accepted, learned.blame)
    assert merged.cleared_pairs == learned.cleared_pairs


def test_features_read_from_a_model_are_those_that_the_builder_saw():
    for index in range(40):
        case = generate(0, index, OPTIONS, Support())
        read = node_features(Case(case.model, case.input_sets))
        for ours, theirs in zip(node_features(case), read, strict=True):
            assert {f for f in ours ^ theirs if not f.endswith("symbolic")} == set()


def test_a_compiler_with_few_operators_is_soon_given_graphs_that_it_accepts():
    few = ("Add", "Mul", "Relu", "MatMul", "Conv", "Reshape", "Transpose", "Softmax")
    support, accepted = Support(), []
    for index in range(300):
        nodes = [f for f in node_features(generate(0, index, GraphOptions(), support)) if f]
        answers = [
            any(re.fullmatch(rf"({'|'.join(few)})@\d+:float32.*", f) for f in node)
            for node in nodes
        ]
        for features, answer in zip(nodes, answers, strict=True):
            (support.accept if answer else support.refuse)(features)
        accepted.append(all(answers))
    assert sum(accepted[-100:]) > 50


def test_a_refused_body_blames_no_pair_of_two_operators():
    support, loop, add = Support(), {"Loop@21:bool", "Loop empty"}, {"Add@14:int8", "Add empty"}
    support.accept(frozenset(loop | add))
    support.refuse(frozenset(loop | add))
    assert not support.knows(frozenset(loop | add))
    assert {frozenset(pair) for pair, _ in support.to_json()["pair_blame"]} == {
        frozenset(loop),
        frozenset(add),
    }
