"""Networks that are too deep to bound element by element, and those with vendor operators."""

from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper
from onnxruntime.quantization import QuantType, quantize_dynamic

SPOILT = Path(__file__).parents[2] / "benchmarks/faulty/spoilt_layer.py"
WIDTH, DEPTH = 128, 10


def network(dtype=np.float32, activation="Tanh", domain=""):
    rng, nodes, weights = np.random.default_rng(0), [], []
    weights.append(numpy_helper.from_array(np.ones(WIDTH, dtype), "scale"))
    for k in range(DEPTH):
        matrix = rng.standard_normal((WIDTH, WIDTH)) / WIDTH**0.5
        weights.append(numpy_helper.from_array(matrix.astype(dtype), f"w{k}"))
        nodes += [
            helper.make_node("MatMul", [f"x{k}", f"w{k}"], [f"product{k}"]),
            helper.make_node(activation, [f"product{k}"], [f"gate{k}"], domain=domain),
            helper.make_node("Add", [f"x{k}", f"gate{k}"], [f"sum{k}"]),
            helper.make_node("LayerNormalization", [f"sum{k}", "scale"], [f"x{k + 1}"]),
        ]
    kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    x, y = (helper.make_tensor_value_info(f"x{k}", kind, [16, WIDTH]) for k in (0, DEPTH))
    opsets = [helper.make_opsetid("", 21), helper.make_opsetid("com.microsoft", 1)]
    graph = helper.make_graph(nodes, "network", [x], [y], weights)
    return helper.make_model(graph, ir_version=10, opset_imports=opsets)


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("networks")
    onnx.save(network(), folder / "float32.onnx")
    onnx.save(network(np.float16), folder / "float16.onnx")
    onnx.save(network(activation="Trilu", domain="com.microsoft"), folder / "vendor.onnx")
    # Seven bits, since processors without VNNI saturate on eight.
    options = {"weight_type": QuantType.QInt8, "reduce_range": True}
    quantize_dynamic(folder / "float32.onnx", folder / "int8.onnx", **options)
    return folder


@pytest.mark.parametrize("name", ["float16", "int8", "vendor"])
def test_a_network_is_judged_and_its_faults_are_seen(tensorsmith, models, name):
    model = models / f"{name}.onnx"
    right = tensorsmith("check", model, "--backend=onnxruntime", "--json")
    assert right.status == 0
    judged = 0.75 if name == "vendor" else 1  # only the build itself knows one node in four
    assert {(line["verdict"], line["judged"]) for line in right.lines} == {("ok", judged)}
    for fault in ("OUTPUTS=0", "WEIGHTS=1.2"):
        spoilt = tensorsmith("check", model, f"--backend={SPOILT},env.{fault}", "--json")
        assert (spoilt.status, spoilt.lines[0]["verdict"]) == (1, "wrong")
        assert "would explain" not in spoilt.lines[0]["note"]


def test_the_stretch_with_the_fault_is_located(tensorsmith, models):
    backend = f"--backend={SPOILT},env.WEIGHTS=1.2"
    (line,) = tensorsmith("check", models / "float16.onnx", backend, "--locate", "--json").lines
    assert line["located"]["position"] // 4 == DEPTH // 2


def test_a_quantised_network_reduces_to_a_repro_that_fails(tensorsmith, python, models, tmp_path):
    backend = f"--backend={SPOILT},env.OUTPUTS=0"
    (line,) = tensorsmith(
        "reduce", models / "int8.onnx", backend, "--out", tmp_path, "--json"
    ).lines
    assert line["nodes"] <= 2
    assert python(tmp_path / "repro.py").status == 1


def test_the_stand_in_is_not_judged_by_a_wrong_back_end(tensorsmith, models):
    backends = (f"--backend={SPOILT},env.OUTPUTS=0", "--backend=onnxruntime")
    spoilt, *right = tensorsmith("check", models / "vendor.onnx", *backends, "--json").lines
    assert spoilt["verdict"] == "wrong"
    assert {line["verdict"] for line in right} == {"ok"}
    assert "no reference for Trilu: onnxruntime:disable stood in" in right[0]["note"]


def test_a_large_model_with_vendor_operators_seeds_a_campaign(tensorsmith, tmp_path):
    model = network(activation="Trilu", domain="com.microsoft")
    model.graph.node.add(op_type="Neg", input=["x1"], output=["unused"])  # so that it is large
    onnx.save(model, tmp_path / "model.onnx")
    flags = ("--corpus", tmp_path / "model.onnx", "--tests=30", "--jobs=1", "--no-reduce")
    done = tensorsmith("fuzz", "--backend=onnxruntime", *flags, "--out", tmp_path / "campaign")
    assert done.status in (0, 1) and "skipped" not in done.err
