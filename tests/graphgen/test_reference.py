import warnings

import mpmath
import numpy as np
import onnx
import pytest
from onnx import parser
from onnx.backend.test.case.node import collect_testcases

from benchmarks.node_tests import agrees, as_array
from tensorsmith.graphgen.errors import Unevaluable, Unrunnable
from tensorsmith.graphgen.onnx.graph import read_model
from tensorsmith.graphgen.onnx.reference.evaluate import evaluate
from tensorsmith.graphgen.onnx.registry import domain_of, generated_operators

# ONNX has no node test of these, or only one that is expanded from a function.
WITHOUT_A_TEST = {
    *("GlobalLpPool", "ConcatFromSequence"),
    *("SequenceAt", "SequenceEmpty", "SequenceErase", "SequenceLength"),
}


def test_the_reference_passes_onnx_node_tests():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        tests = collect_testcases(None)
    failed, passed = [], set()
    for test in tests:
        nodes = list(read_model(test.model).walk())
        ops = {node.op for node in nodes}
        random = "training_dropout" in test.name or ops & {
            "Bernoulli",
            "RandomUniformLike",
            "RandomUniform",
        }
        if (
            random
            or "ImageDecoder" in ops
            or not all(node.schema for node in nodes)
            or "expanded" in test.name
        ):
            continue
        for inputs, outputs in test.data_sets:
            names = [info.name for info in test.model.graph.input]
            feeds = dict(zip(names, map(as_array, inputs), strict=False))
            try:
                results = evaluate(test.model, feeds)
            except Unevaluable:
                assert test.name == "test_scan_sum"  # the batched Scan of opset 8
                continue
            if all(agrees(y, as_array(e), test) for y, e in zip(results, outputs, strict=True)):
                passed |= ops
            else:
                failed.append(test.name)
    # That one counts ceil_mode's overhang as padding, which the runtimes have mended as a bug.
    assert failed == [
        "test_averagepool_3d_dilations_large_count_include_pad_is_1_ceil_mode_is_True"
    ]
    standard = {op for op in generated_operators() if not domain_of(op)}
    assert standard - passed <= WITHOUT_A_TEST
    assert "FlexAttention" in passed  # its body is of another domain's opset


def model(text, opset=22):
    return parser.parse_model(f'<ir_version: 10, opset_import: ["" : {opset}]> main {text}')


@pytest.mark.parametrize(
    ("op", "exact"),
    [
        ("Erf", mpmath.erf),
        ("Gelu", lambda x: x * (1 + mpmath.erf(x / mpmath.sqrt(2))) / 2),
        ("Sigmoid", mpmath.sigmoid),
        ("Softplus", lambda x: mpmath.log1p(mpmath.exp(x))),
        ("Mish", lambda x: x * mpmath.tanh(mpmath.log1p(mpmath.exp(x)))),
        ("Elu", lambda x: x if x > 0 else mpmath.expm1(x)),
        ("HardSwish", lambda x: x * (x / 6 + 0.5)),
    ],
)
def test_float64_kernels_are_accurate_to_float64(op, exact):
    x = np.linspace(-1.9, 2.9, 23)
    (y,) = evaluate(model(f"(double[23] x) => (double[23] y) {{ y = {op}(x) }}"), {"x": x})
    with mpmath.workdps(40):
        expected = [float(exact(mpmath.mpf(value))) for value in x]
    np.testing.assert_allclose(y, expected, rtol=2e-15)


def test_same_lower_pooling_has_the_size_that_shape_inference_gives():
    pool = 'MaxPool<kernel_shape = [2], strides = [2], auto_pad = "SAME_LOWER">'
    graph = model(f"(float[1,1,5] x) => (float[1,1,3] y) {{ y = {pool}(x) }}")
    (y,) = evaluate(graph, {"x": np.float32([[[5, 1, 2, 4, 3]]])})
    assert y.tolist() == [[[5, 2, 4]]]


def test_an_index_out_of_range_is_the_inputs_fault():
    graph = model("(float[3] x, int64 i) => (float y) { y = Gather(x, i) }")
    with pytest.raises(Unrunnable, match="Gather"):
        evaluate(graph, {"x": np.zeros(3, np.float32), "i": np.array(3)})


def test_a_vendor_operator_is_named():
    graph = model("(float[3] x) => (float[3] y) { y = com.microsoft.Unheard(x) }")
    with pytest.raises(Unevaluable, match=r"com\.microsoft\.Unheard"):
        evaluate(graph, {"x": np.zeros(3, np.float32)})


def test_an_old_softmax_needs_its_axis():
    graph = model("(float[3] x) => (float[3] y) { y = Softmax(x) }")
    graph.opset_import[0].version = 8
    with pytest.raises(Unrunnable, match="axis 1"):
        evaluate(graph, {"x": np.ones(3, np.float32)})


def test_a_token_does_not_count_from_the_end():
    graph = model("""(int32[1,1] ids, float[2,2] e, float[2] g) => (float[1,1,2] y) {
      y = com.microsoft.EmbedLayerNormalization(ids, , e, e, , g, g) }""")
    tables = {"e": np.eye(2, dtype=np.float32), "g": np.ones(2, np.float32)}
    assert evaluate(graph, {"ids": np.int32([[1]]), **tables})[0].shape == (1, 1, 2)
    with pytest.raises(Unrunnable, match="negative"):
        evaluate(graph, {"ids": np.int32([[-1]]), **tables})


def test_an_output_shape_that_no_padding_gives_cannot_be_run():
    node = "y = ConvTranspose<output_shape = [9]>(x, x)"
    graph = model(f"(float[1,1,1] x) => (float[1,1,9] y) {{ {node} }}")
    with pytest.raises(Unrunnable, match="no padding"):
        evaluate(graph, {"x": np.ones((1, 1, 1), np.float32)})


def test_a_floored_modulo_of_floats_cannot_be_run_before_opset_28():
    graph = model("(float[1] x) => (float[1] y) { y = Mod(x, x) }")
    graph.opset_import[0].version = 18
    with pytest.raises(Unrunnable, match="fmod=1"):
        evaluate(graph, {"x": np.ones(1, np.float32)})


def test_one_scattered_string_is_a_string():
    model = onnx.parser.parse_model(
        """<ir_version: 9, opset_import: ["" : 18]> g (string[2] x) => (string[2] y)
        <int64[1] at = {1}, string new = {"c"}> { y = ScatterND(x, at, new) }"""
    )
    (y,) = evaluate(model, {"x": np.array(["a", "b"], object)})
    assert [(type(text), text) for text in y] == [(str, "a"), (str, "c")]
