"""A graph optimiser as a back end: a user's, and the three that are built in."""

import json
from pathlib import Path

import onnx
import pytest

from benchmarks.repros import run_alone, shows_its_bug

EXAMPLE = Path(__file__).parents[2] / "examples/tiny_optimiser.py"
RELU = "g (float[N] x, float[2] unused) => (float[N] y) { y = Relu(x) }"
INPUTS = {
    "x": {"dtype": "float32", "shape": [3], "data": [1, -2, 3]},
    "unused": {"dtype": "float32", "shape": [2], "data": [1, 2]},
}
MISLED = """def optimize(model):
    sizes = [size.dim_value for x in model.graph.input for size in x.type.tensor_type.shape.dim]
    for node in model.graph.node:
        if node.op_type == "Concat" and len(node.input) > 1 and -1 in sizes:
            node.input[0] = "gone"
"""
FOLDS = """import onnx, onnxruntime

def optimize(model):
    (y,) = onnxruntime.InferenceSession(model.SerializeToString()).run(None, {})
    value = onnx.numpy_helper.from_array(y)
    model.graph.node[0].CopyFrom(onnx.helper.make_node("Constant", [], ["y"], value=value))
"""


def test_one_planted_fault_gives_one_finding_that_names_it(tensorsmith, tmp_path):
    flags = ["--ops=Abs,Add,Neg,Relu", "--tests=60", "--seed=1", "--jobs=1", "--out", tmp_path]
    assert tensorsmith("fuzz", "--backend", EXAMPLE, *flags).status == 1
    (finding,) = tensorsmith("findings", tmp_path, "--json").lines
    assert finding["verdict"] == "wrong" and "Neg → Neg" in finding["title"]
    folder = tmp_path / "findings" / finding["id"]
    assert (folder / "optimised.onnx").is_file() and shows_its_bug(folder / "repro.py")
    assert tensorsmith("report", tmp_path, "--out", tmp_path / "r.html").status != 2
    page = (tmp_path / "r.html").read_text()
    assert page.count('<svg class="graph"') == 2 and "<p>After</p>" in page


def test_the_manual_shows_the_example_as_it_is():
    assert EXAMPLE.read_text() in (EXAMPLE.parents[1] / "docs/adding-a-compiler.md").read_text()


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        ("model.graph.node[0].input[0] = 'gone'", "is not valid"),
        ("del model.graph.input[1]", "has other inputs"),
        ("model.graph.node[0].output[0] = model.graph.output[0].name = 'z'", "has other outputs"),
        ("model.graph.input[0].type.tensor_type.shape.dim[0].dim_value = 7", "another shape"),
    ],
)
def test_a_result_must_be_valid_and_keep_its_signature(edit, words, tensorsmith, text_case):
    case = text_case(RELU, INPUTS)
    (backend := case.parent / "mine.py").write_text(f"def optimize(model):\n    {edit}\n")
    (line,) = tensorsmith("check", case, "--backend", backend, "--json").lines
    assert line["verdict"] == "error" and words in json.dumps(line)


def test_a_repro_passes_once_fixed_though_onnx_s_checker_rejects_its_minus_one(
    tensorsmith, tmp_path
):
    graph = "g (float[-1] x) => (float[-1] y) { y = Concat<axis = 0>(x, x) }"
    model = onnx.parser.parse_model(f'<ir_version: 10, opset_import: ["" : 21]> {graph}')
    onnx.save(model, path := tmp_path / "m.onnx")
    (backend := tmp_path / "mine.py").write_text(MISLED)
    assert tensorsmith("reduce", path, "--backend", backend, "--out", tmp_path / "bug").status == 1
    assert run_alone(tmp_path / "bug/repro.py").returncode == 1
    backend.write_text("def optimize(model):\n    return model\n")
    assert run_alone(tmp_path / "bug/repro.py").returncode == 0


def test_a_runtime_s_bug_is_not_charged_to_an_optimiser(tensorsmith, div_mul):
    (backend := div_mul.parent / "mine.py").write_text("def optimize(model):\n    return model\n")
    assert tensorsmith("check", div_mul, "--backend", backend).status == 0
    assert tensorsmith("check", div_mul, "--backend", "onnxruntime:basic").status == 1


def test_nor_is_one_that_it_folds_into_a_constant(tensorsmith, text_case):
    case = text_case("""g () => (float[2, 2] y) <float[2] roi = {1, 2}, int64[1] size = {2},
        float[2, 2] x = {1, 2, 3, 4}> { y = Resize<axes = [-1],
        coordinate_transformation_mode = "tf_crop_and_resize">(x, roi, "", size) }""")
    (backend := case.parent / "mine.py").write_text(FOLDS)
    (line,) = tensorsmith("check", case, "--backend", backend, "--json").lines
    assert line["verdict"] == "undecided" and "onnxruntime:disable is wrong too" in line["note"]


def test_an_optimiser_is_not_timed(tensorsmith, div_mul):
    assert tensorsmith("bench", div_mul, "--backend", EXAMPLE).status == 2


TO_DOUBLE = "model.graph.input[1].type.tensor_type.elem_type = 11"
FROZEN = "model.graph.input[0].type.tensor_type.shape.dim[0].dim_value = 3"


@pytest.mark.parametrize(
    ("edit", "words"), [(TO_DOUBLE, "another dtype"), (FROZEN, "another shape")]
)
def test_it_may_not_narrow_what_can_be_fed(edit, words, tensorsmith, text_case):
    case = text_case(RELU, INPUTS)
    (backend := case.parent / "mine.py").write_text(f"def optimize(model):\n    {edit}\n")
    (line,) = tensorsmith("check", case, "--backend", backend, "--json").lines
    assert line["verdict"] == "error" and words in line["title"]


@pytest.mark.parametrize(
    ("result", "status"),
    [("model, True", 0), ("__import__('onnx_ir').from_proto(model)", 0), ("'out.onnx'", 2)],
)
def test_what_it_may_return(result, status, tensorsmith, div_mul):
    (backend := div_mul.parent / "mine.py").write_text(f"def optimize(model):\n    return {result}")
    done = tensorsmith("check", div_mul, "--backend", backend)
    assert done.status == status and ("Return an onnx.ModelProto" in done.err) == bool(status)
