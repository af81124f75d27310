"""Models at the edge of what can be read or evaluated."""

import numpy as np
import onnx
import pytest

NESTED_LOOPS = """
g (float[1] x) => (float[1] y) <int64 n = {90000}, bool c = {1}> {
  y = Loop(n, c, x) <body = outer (int64 i, bool ci, float[1] v) => (bool co, float[1] w) {
    co = Identity(ci)
    w = Loop(n, c, v) <body = inner (int64 j, bool cj, float[1] u) => (bool cp, float[1] z) {
      cp = Identity(cj)
      z = Neg(u)
    }>
  }>
}"""
PAST_A_LIMIT = {
    "1,000,000 nodes": NESTED_LOOPS,
    "134,217,728": """g (float[1] x) => (float y) <int64[1] s = {20000}> {
        row = Expand(x, s)
        column = Transpose(row)
        shape = Concat <axis = 0> (s, s)
        vast = Expand(column, shape)
        y = ReduceSum <keepdims = 0> (vast) }""",
}


@pytest.mark.parametrize("limit", PAST_A_LIMIT)
def test_a_model_past_a_limit_is_refused_before_it_is_run(tensorsmith, text_case, limit):
    done = tensorsmith("check", text_case(PAST_A_LIMIT[limit]), "--backend=onnxruntime")
    assert done.is_refusal(limit)


def test_a_loop_that_its_condition_ends_is_not_refused_for_its_count(tensorsmith, text_case):
    graph = """g (float[1] x) => (float[1] y)
    <int64 n = {1000000000}, bool c = {1}, int64 k = {3}> {
      y = Loop(n, c, x) <body = b (int64 i, bool ci, float[1] v) => (bool co, float[1] w) {
        co = Less(i, k)
        w = Neg(v) }> }"""
    assert tensorsmith("check", text_case(graph), "--backend=onnxruntime:all").status == 0


def test_too_little_memory_for_the_models_own_tensors_is_no_finding(tensorsmith, text_case):
    graph = "g (float[1] x) => (float[80000000] y) <int64[1] s = {80000000}> { y = Expand(x, s) }"
    done = tensorsmith("check", text_case(graph), "--backend=onnxruntime:disable", "--memory=300M")
    assert done.status == 2 and "raise --memory" in done.out


@pytest.mark.parametrize(
    "graph",
    [
        "g (float[-1, 4] x) => (float[-1, 4] y) { t = Concat <axis = 0> (x, x) y = Neg(t) }",
        "g (float[3] x) => (float[] y) { y = Neg(x) }",
    ],
)
def test_what_runtimes_load_is_read_too(tensorsmith, text_case, faulty, tmp_path, graph):
    case = text_case(graph)
    assert tensorsmith("check", case, "--backend=onnxruntime").status == 0
    reduced = tensorsmith("reduce", case, "--backend", faulty("wrong"), "--out", tmp_path / "bug")
    assert (tmp_path / "bug/repro.py").exists(), reduced.err


@pytest.mark.parametrize(("weights_in", "status"), [("blobs", 0), ("elsewhere", 2)])
def test_weights_may_be_linked_as_in_hugging_faces_cache(tensorsmith, tmp_path, weights_in, status):
    model = onnx.parser.parse_model(
        '<ir_version: 10, opset_import: ["" : 21]> g (float[4] x) => (float[4] y) { y = Add(x, w) }'
    )
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.ones(4, np.float32), "w"))
    snapshot = tmp_path / "snapshot"
    snapshot.mkdir()
    external = {"save_as_external_data": True, "location": "weights", "size_threshold": 0}
    onnx.save(model, snapshot / "model.onnx", **external)
    for name, folder, blob in (("model.onnx", "blobs", "1f"), ("weights", weights_in, "2e")):
        (tmp_path / folder).mkdir(exist_ok=True)
        (snapshot / name).rename(tmp_path / folder / blob)
        (snapshot / name).symlink_to(f"../{folder}/{blob}")
    assert tensorsmith("check", snapshot, "--backend=onnxruntime:all").status == status
