"""The inputs that a bare model gets, and the rules that its nodes are held to."""

import re

import numpy as np
import onnx
import pytest

from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.onnx.conformance.survey import survey
from tensorsmith.graphgen.onnx.files.reading import case_of
from tensorsmith.graphgen.onnx.generate import generate
from tensorsmith.graphgen.onnx.graph import read_model
from tensorsmith.graphgen.options import GraphOptions

HEADER = '<ir_version: 10, opset_import: ["" : 21, "com.microsoft" : 1]>\n'


def inputs_for(graph, **weights):
    model = onnx.parser.parse_model(HEADER + graph)
    for name, shape in weights.items():
        array = np.full(shape, 0.1, np.float32)
        model.graph.initializer.append(onnx.numpy_helper.from_array(array, name))
    return case_of(model, None).input_sets[0]


def shapes_for(graph, **weights):
    return {name: x.shape for name, x in inputs_for(graph, **weights).items()}


def test_many_open_sizes_stay_small():
    shape = shapes_for("g (float[a,b,c,d,e,f,g,h,i] x) => (float[] y) { y = Softmax(x) }")["x"]
    assert shape == (2,) * 9


def test_an_image_is_not_pooled_to_nothing():
    pooled = """g (float[N,1,H,W] x) => (float[N,1,1,1] y) {
        a = MaxPool<kernel_shape = [8, 8], strides = [8, 8]>(x)
        b = MaxPool<kernel_shape = [2, 2], strides = [2, 2]>(a)
        y = GlobalAveragePool(b) }"""
    assert min(shapes_for(pooled)["x"][2:]) >= 16


def test_channels_and_an_images_size_follow_from_the_weights():
    network = """g (float[N,C,H,W] x) => (float[N,2] y) {
        c = Conv(x, w)
        f = Flatten(c)
        y = MatMul(f, dense) }"""
    assert shapes_for(network, w=(2, 3, 5, 5), dense=(2 * 23 * 23, 2)) == {"x": (2, 3, 27, 27)}


def test_a_signal_is_longer_than_what_is_reflected_of_it():
    graph = """g (float[n,t] x) => (float[] y) <int64[4] pads = {0, 200, 0, 200}> {
        y = Pad<mode = "reflect">(x, pads) }"""
    assert shapes_for(graph)["x"][1] > 200


def test_a_missing_rank_is_found():
    shape = shapes_for("g (float[] x) => (float[] y) { y = Conv(x, w) }", w=(2, 3, 3, 3))["x"]
    assert len(shape) == 4 and shape[1] == 3


def test_sizes_agree_with_those_that_the_file_states():
    assert shapes_for("g (float[a,b] x) => (float[3,5] y) { y = Neg(x) }") == {"x": (3, 5)}


def test_a_reshape_gets_as_many_elements_as_it_needs():
    graph = """g (float[n,3,k] x, float[n,6,5,7] like) => (float[] y) {
        s = Shape(like)
        y = Reshape(x, s) }"""
    assert shapes_for(graph)["x"] == (2, 3, 70)


def test_a_large_size_that_is_needed_comes_with_a_batch_of_one():
    graph = "g (float[n,1,2048] a, float[n,k,1025] b) => (float[] y) { y = MatMul(a, b) }"
    assert shapes_for(graph)["b"] == (1, 2048, 1025)


def test_a_mask_is_as_long_as_the_past_and_the_query_together():
    graph = """g (float[b,s,4] x, int32[b,t] mask, float[2,b,2,p,2] past) => (float[] y) {
        y, present = com.microsoft.Attention<num_heads = 2>(x, w, bias, mask, past) }"""
    shapes = shapes_for(graph, w=(4, 12), bias=(12,))
    assert shapes["mask"][1] == shapes["x"][1] + shapes["past"][3]


def test_an_input_that_is_a_shape_gets_one():
    inputs = inputs_for("g (float[4,6] x, int64[2] s) => (float[3,8] y) { y = Reshape(x, s) }")
    assert inputs["s"].tolist() == [3, 8]


def test_each_column_holds_only_the_categories_of_its_encoder():
    graph = """g (string[n,2] x) => (float[] y, float[] z) <int64 first = {0}, int64 last = {1}> {
        a = Gather<axis = 1>(x, first)
        b = Gather<axis = 1>(x, last)
        y = ai.onnx.ml.OneHotEncoder<cats_strings = ["red", "blue"], zeros = 0>(a)
        z = ai.onnx.ml.OneHotEncoder<cats_strings = ["S", "M", "L"], zeros = 0>(b) }"""
    assert inputs_for(graph)["x"].tolist() == [["red", "S"], ["blue", "M"]]


def test_a_mask_is_known_by_its_use():
    hiding = """g (float[2,3] x, int64[2,3] b) => (float[2,3] y)
        <float one = {1}, float k = {-1e4}> {
        c = Cast<to = 1>(b)
        d = Sub(one, c)
        e = Mul(d, k)
        y = Add(x, e) }"""
    assert inputs_for(hiding)["b"].tolist() == [[1, 1, 1], [1, 1, 0]]


@pytest.mark.parametrize(
    ("node", "right", "wrong", "words"),
    [
        ("BatchNormalization(x, k, k, k, k)", (1,), (5,), "between 5 and 1"),
        ("PRelu(x, k)", (3,), (4, 3), "its slope, 'k', has shape [4, 3]"),
        ("LayerNormalization(x, k)", (3,), (5, 3), "its Scale"),
        ("Conv<kernel_shape = [2]>(x, k)", (1, 1, 2), (1, 1, 1), "must have [M, _, 2]"),
        ("com.microsoft.BiasGelu(x, k)", (3,), (1,), "must have [3]"),
        ("Conv(x, k)", (1, 1, 3), (1, 1, 4), "too small for its window"),
        ("Clip(x, k)", (), (3,), "must have [] or [1]"),
    ],
)
def test_an_operand_that_a_kernel_would_broadcast_is_bad_input(node, right, wrong, words):
    graph = f"g (float[2,1,3] x) => (float[] y) {{ [culprit] y = {node} }}"
    assert shapes_for(graph, k=right) == {"x": (2, 1, 3)}
    with pytest.raises(BadInput, match=f"not a valid .*culprit.*{re.escape(words)}"):
        inputs_for(graph, k=wrong)


def test_a_rule_holds_at_an_old_opset_whose_inference_does_not_mind():
    model = onnx.parser.parse_model("""<ir_version: 9, opset_import: ["" : 8]>
        g (float[5,1] x) => (float[5,1] y) <float[3] k = {1, 1, 1}> {
            y = BatchNormalization(x, k, k, k, k) }""")
    with pytest.raises(BadInput, match=r"its scale, 'k', has shape \[3\], but must have \[1\]"):
        case_of(model, None)


def test_an_old_sum_does_not_broadcast():
    model = onnx.parser.parse_model("""<ir_version: 9, opset_import: ["" : 7]>
        g (float[2,3] x, float[3] b) => (float[] y) { y = Sum(x, x, b) }""")
    with pytest.raises(BadInput, match=r"'b', has shape \[3\], but must have \[2, 3\]"):
        case_of(model, None)


def test_an_attribute_that_is_none_of_its_choices_is_bad_input():
    pool = 'y = MaxPool<kernel_shape = [1], auto_pad = "SAME">(x)'
    with pytest.raises(BadInput, match=r"MaxPool .* auto_pad is 'SAME', but must be one of"):
        inputs_for(f"g (float[2,1,3] x) => (float[] y) {{ {pool} }}")


def test_a_rule_holds_beside_a_node_that_the_reference_lacks():
    graph = """g (float[2,1,3] x) => (float[] z, float[] y) {
        z = com.microsoft.Unheard(x)
        y = PRelu(x, k) }"""
    with pytest.raises(BadInput, match="its slope"):
        inputs_for(graph, k=(4, 3))


def test_generated_graphs_break_no_rule():
    options = GraphOptions(domains=("com.microsoft", "ai.onnx.ml"))
    for case in (generate(0, index, options) for index in range(150)):
        assert not (failure := survey(read_model(case.model), case.input_sets[0]).failure), failure
