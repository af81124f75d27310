from tensorsmith.campaign.coordinator.steering import Steering
from tensorsmith.graphgen.onnx.cut import node_features
from tensorsmith.graphgen.onnx.generate import generate, parse_options
from tensorsmith.graphgen.support import Support


def test_a_shallow_bug_is_steered_around_and_the_other_operators_go_on():
    options, steering, support = parse_options(4, "Neg,Abs", "float32", 21), Steering(), Support()

    def negations():
        cases = [generate(0, index, options, support) for index in range(30)]
        return [
            features
            for case in cases
            for node, features in zip(case.model.graph.node, node_features(case), strict=True)
            if node.op_type == "Neg"
        ]

    hits = negations()
    for features in hits:
        steering.note("bug", features)
    for features in steering.discouraged():
        support.discourage(features)
    assert 0 < len(negations()) < len(hits) / 3
