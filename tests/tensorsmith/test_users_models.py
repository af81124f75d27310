"""The user's own standard, locating, searching, resuming and anonymising."""

import sys
from pathlib import Path

import numpy as np
import onnx
import pytest

from tensorsmith.backends.compiler import parse_spec
from tensorsmith.graphgen.onnx.files.reading import read_case
from tensorsmith.triage.reduce.reducer import Reducer

X = np.linspace(-1, 1, 8, dtype=np.float32)
INPUTS = {"x": {"dtype": "float32", "shape": [8], "data": X.tolist()}}
TANH = "g (float[8] x) => (float[8] y) { y = Tanh(x) }"
VENDOR = """g (float[8] x) => (float[8] y) {
  a = Neg(x)  b = com.microsoft.Gelu(a)  c = Exp(b)  d = Tanh(c)  e = Neg(d)  y = Exp(e) }"""


def chain(length, fault):
    steps = "  ".join(f"t{k + 1} = {'Tanh' if k == fault else 'Neg'}(t{k})" for k in range(length))
    return f"g (float[8] t0) => (float[8] t{length}) {{ {steps} }}"


@pytest.fixture
def spoilt(faulty):
    return f"{faulty('several')}:optimised,faults=Tanh"


@pytest.mark.parametrize(
    ("error", "flags", "status"),
    [(0, "", 0), (1e-3, "", 1), (1e-3, "--atol=2e-3", 0), (1e-3, "--rtol=1e-4 --atol=1e-4", 1)],
)
def test_expected_outputs_are_the_standard(tensorsmith, text_case, tmp_path, error, flags, status):
    np.savez(tmp_path / "y.npz", np.tanh(X.astype(np.float64)) + error)
    flags = ["--backend=onnxruntime:all", "--expected", tmp_path / "y.npz", *flags.split()]
    assert tensorsmith("check", text_case(TANH, INPUTS), *flags).status == status


def test_expected_outputs_must_fit(tensorsmith, text_case, tmp_path):
    def check(case, **arrays):
        np.savez(tmp_path / "y.npz", **arrays)
        return tensorsmith(
            "check", case, "--backend=onnxruntime:all", "--expected", tmp_path / "y.npz"
        )

    case = text_case(TANH, INPUTS)
    assert check(case, z=X).is_refusal("no output 'z'")
    assert check(case, y=X[:3]).is_refusal("has shape [3]")
    assert check(case / "model.onnxtxt", y=X).is_refusal("give --inputs")


def test_a_reference_and_a_tolerance_replace_the_envelope(tensorsmith, text_case, faulty, spoilt):
    case, rounding = text_case(TANH, INPUTS), f"{faulty('several')}:plain,bits=half"

    def check(*flags):
        return tensorsmith("check", case, *flags)

    assert check("--backend", rounding).status == 1
    assert check("--backend", rounding, "--rtol=1e-2").status == 0
    assert check("--backend", spoilt, "--reference", spoilt).status == 0
    assert check("--backend=onnxruntime:all", "--reference", spoilt).status == 1
    assert check("--backend", spoilt, "--reference", faulty("refuses")).is_refusal("does not run")


@pytest.mark.parametrize("standard", ["--reference=onnxruntime:disable", "--expected=y.npz"])
def test_a_model_with_a_vendor_s_operator_is_located_and_reduced(
    tensorsmith, text_case, spoilt, workers, python, tmp_path, standard
):
    case = text_case(VENDOR, INPUTS)
    np.savez(
        tmp_path / "y.npz", y=workers.run(read_case(case), parse_spec("onnxruntime")).outputs[0][0]
    )
    flags = (case, "--backend", spoilt, standard, "--atol=1e-4", "--json")
    (line,) = tensorsmith("check", *flags, "--locate", cwd=tmp_path).lines
    assert (line["verdict"], line["located"]["tensor"]) == ("wrong", "d")
    (finding,) = tensorsmith("reduce", *flags, "--out=bug", cwd=tmp_path).lines
    assert (finding["culprit"], finding["nodes"]) == ("Tanh", 1)
    assert python(tmp_path / "bug/repro.py").status == 1


def test_outputs_that_nothing_gives_cannot_guide_a_reduction(tensorsmith, text_case, tmp_path):
    np.savez(tmp_path / "y.npz", y=X + 5)
    flags = ("--backend=onnxruntime:all", "--expected=y.npz", "--out=bug")
    done = tensorsmith("reduce", text_case(TANH, INPUTS), *flags, cwd=tmp_path)
    assert done.is_refusal("nothing at hand gives the expected outputs")


@pytest.mark.parametrize("fault", [0, 37, 99])
def test_locating_names_the_first_wrong_tensor_in_a_few_compiles(
    tensorsmith, text_case, spoilt, fault
):
    (line,) = tensorsmith(
        "check", text_case(chain(100, fault)), "--backend", spoilt, "--locate", "--json"
    ).lines
    place = line["located"]
    assert (place["tensor"], place["op"], place["unseen"]) == (f"t{fault + 1}", "Tanh", 0)
    assert place["compiles"] <= 5
    assert all((r["strain"] > 1) == (r["position"] >= fault) for r in place["along"])


def test_locating_lets_a_fusion_survive(tensorsmith, div_mul):
    done = tensorsmith("check", div_mul, "--backend=onnxruntime:all", "--locate")
    assert "first wrong tensor: m, from Mul" in done.out and "hidden" in done.out


def test_a_search_stays_in_range_and_keeps_what_it_finds(tensorsmith, text_case, faulty, tmp_path):
    graph = "g (float[2] a, float[2] b) => (float[2] y) { d = Sub(a, b)  y = Relu(d) }"
    data = {"a": [0, 3], "b": [1, 4]}  # a < b, so Relu's fault is hidden
    case = text_case(
        graph, {k: {"dtype": "float32", "shape": [2], "data": v} for k, v in data.items()}
    )
    spec = f"--backend={faulty('several')}:optimised,faults=Relu"
    assert tensorsmith("check", case, spec).status == 0
    (line,) = tensorsmith("check", case, spec, "--search=5m", "--json", cwd=tmp_path).lines
    (found,) = read_case(Path(line["found"])).input_sets
    assert line["verdict"] == "wrong" and tensorsmith("check", line["found"], spec).status == 1
    assert all(low <= x <= high for name, (low, high) in data.items() for x in found[name])
    (line,) = tensorsmith(
        "check", case, "--backend=onnxruntime:all", "--search=0.3s", "--json"
    ).lines
    assert line["verdict"] == "ok" and line["searched"] and line["found"] is None


def test_a_reduction_goes_on_where_it_was_stopped(
    tensorsmith, text_case, spoilt, tmp_path, monkeypatch
):
    flags = (
        "reduce",
        text_case(chain(64, 20)),
        "--backend",
        spoilt,
        "--out",
        tmp_path / "bug",
        "--json",
    )
    offer = Reducer.offer

    def interrupted(reducer, candidate):
        if reducer.best.node_count <= 16:
            raise KeyboardInterrupt
        return offer(reducer, candidate)

    with monkeypatch.context() as patch:
        patch.setattr(Reducer, "offer", interrupted)
        assert tensorsmith(*flags).lines[0]["nodes"] == 16
    done = tensorsmith(*flags)
    assert "going on from the 16 nodes" in done.err and done.lines[0]["nodes"] == 1
    assert read_case(tmp_path / "bug/original").node_count == 64
    assert not (tmp_path / "bug/progress").exists()


@pytest.mark.parametrize("judge", ["backend", "test"])
def test_nothing_private_survives_anonymising(tensorsmith, faulty, python, tmp_path, judge):
    weights = np.random.default_rng(0).normal(size=(4, 4)).astype(np.float32)
    model = onnx.parser.parse_model("""
        <ir_version: 10, opset_import: ["" : 21], producer_name: "secret",
        doc_string: "secret", domain: "secret", metadata_props: ["secret" : "secret"]>
        secret (float[secret_n, 4] secret_x) => (float[secret_n, 4] secret_y) {
        [secret_node] secret_m = MatMul(secret_x, secret_w)  secret_y = Neg(secret_m) }""")
    model.graph.initializer.append(onnx.numpy_helper.from_array(weights, "secret_w"))
    model.graph.node[0].doc_string = model.graph.input[0].doc_string = "secret"
    onnx.save(model, tmp_path / "m.onnx")
    np.savez(tmp_path / "x.npz", secret_x=weights[:2] * 3)
    flag = {
        "backend": f"--backend={faulty('wrong')},trigger=MatMul+Neg",
        "test": "--test=f() { grep -qa MatMul $1/model.onnx; }; f",
    }[judge]
    done = tensorsmith(
        "reduce", "m.onnx", "--inputs=x.npz", flag, "--anonymise", "--out=bug", cwd=tmp_path
    )
    assert done.status == 1 and "the bug survived" in done.err
    stored = b"".join(path.read_bytes() for path in (tmp_path / "bug").rglob("*") if path.is_file())
    assert b"secret" not in stored and not (tmp_path / "bug/original").exists()
    assert not any(x.tobytes() in stored for x in [*weights.flat, *(weights * 3).flat])
    assert python(tmp_path / "bug/repro.py").status == 1


def test_a_bug_that_needs_the_data_is_not_handed_over(tensorsmith, text_case, tmp_path):
    case = text_case(TANH, {"x": {"dtype": "float32", "shape": [8], "data": [0.7312] * 7 + [0.2]}})
    (tmp_path / "t.py").write_text(
        "import sys, numpy\n"
        "data = open(sys.argv[1] + '/test_data_set_0/input_0.pb', 'rb').read()\n"
        "sys.exit(numpy.float32(0.7312).tobytes() not in data)"
    )
    flags = (f"--test={sys.executable} t.py", "--anonymise", "--out=bug")
    done = tensorsmith("reduce", case, *flags, cwd=tmp_path)
    assert done.status == 2 and "did not survive" in done.err and not (tmp_path / "bug").exists()
