"""Drawn settings, other builds and devices, from the command line to the repro."""

import json
import sysconfig
import tempfile
import textwrap
from importlib.util import find_spec
from pathlib import Path

import pytest

SMALL = ("--ops", "Neg,Abs,Relu,Add", "--dtypes", "float32", "--nodes", 3, "--seed", 1)
needs_tvm = pytest.mark.skipif(not find_spec("tvm"), reason="tvm is not installed")


@needs_tvm
def test_a_drawn_sequence_is_reduced_to_the_guilty_pass(tensorsmith, text_case, tmp_path):
    case = text_case(
        "g (float[3] x) => (float[3] y) <int64[1] s = {3}> { e = Expand(x, s) y = Add(e, e) }"
    )
    flags = ("--backend", "tvm:random", "--out", tmp_path / "bug", "--json")
    (finding,) = tensorsmith("reduce", case, *flags).lines
    assert finding["backend"] == "tvm:default,passes=DataflowUseInplaceCalls"
    assert finding["culprit"] == "DataflowUseInplaceCalls"
    assert "DataflowUseInplaceCalls()(module)" in (tmp_path / "bug" / "repro.py").read_text()


@needs_tvm
def test_a_schedule_is_reduced_and_written_into_the_repro(tensorsmith, python, text_case, tmp_path):
    case = text_case("g (bfloat16[2, 2] x) => (bfloat16[2, 2] y) { y = MatMul(x, x) }")
    spec = "tvm:o0,passes=FoldConstant,schedule=inline.1+reorder.0.0.1+vectorize.0+parallel.0.2"
    flags = ("--backend", spec, "--out", tmp_path / "bug", "--json")
    (finding,) = tensorsmith("reduce", case, *flags).lines
    assert finding["backend"] == "tvm:default,schedule=reorder.0.0.1+vectorize.0"
    assert finding["culprit"] == "schedule.vectorize"
    repro = python(tmp_path / "bug" / "repro.py")
    assert repro.status == 1 and "bfloat16x2" in repro.err


def test_settings_that_a_bug_does_not_need_leave_no_trace(tensorsmith, div_mul, tmp_path):
    drawn = "onnxruntime:all,reload=ort,option.intra_op_num_threads=2"
    findings = [
        tensorsmith("reduce", div_mul, "--backend", spec, "--out", tmp_path / "b", "--json").lines[
            0
        ]
        for spec in ("onnxruntime", drawn)
    ]
    assert len({(finding["id"], finding["backend"]) for finding in findings}) == 1


def test_a_finding_says_which_builds_have_it(tensorsmith, python, faulty, tmp_path):
    """They are one module in two places, so the repro needs PYTHONPATH from its very start."""
    backends = []
    for version, model in [("1.0", "wrong"), ("2.0", "correct")]:
        (folder := tmp_path / version).mkdir()
        source = f"""
            import sys
            sys.path.append({str(Path(faulty(model)).parent)!r})
            from {model} import prepare
            VERSION = {version!r}
        """
        (folder / "mine.py").write_text(textwrap.dedent(source))
        backends += ["--backend", f"mine,env.PYTHONPATH={folder}"]
    flags = ("--tests", 40, "--jobs", 1, "--out", tmp_path / "c", "--json")
    done = tensorsmith("fuzz", *backends, *SMALL, *flags)
    assert str(tmp_path / "2.0" / "mine.py") in done.err
    assert done.lines and all(f["builds"] == {"1.0": True, "2.0": False} for f in done.lines)
    repro = python(Path(done.lines[0]["path"], "repro.py"))
    assert repro.status == 1 and "wrong result" in repro.err


def test_another_interpreter_needs_only_the_compiler_and_numpy(
    tensorsmith, python, div_mul, tmp_path
):
    assert python("-m", "venv", "--without-pip", tmp_path / "venv").status == 0
    packages = next((tmp_path / "venv").glob("lib/*/site-packages"))
    for name in ("numpy", "numpy.libs", "onnxruntime"):
        (packages / name).symlink_to(Path(sysconfig.get_path("platlib"), name))
    spec = f"onnxruntime,python={tmp_path}/venv/bin/python"
    (facts,) = tensorsmith("doctor", "--backend", spec, "--json").lines
    assert facts["path"] == str(packages / "onnxruntime")
    assert tensorsmith("reduce", div_mul, "--backend", spec, "--out", tmp_path / "b").status == 1
    run = f"import os; os.execv(p := '{tmp_path}/venv/bin/python', [p, '{tmp_path}/b/repro.py'])"
    repro = python("-c", run)
    assert repro.status == 1 and "wrong result" in repro.err


def test_a_sanitizer_s_report_titles_the_crash(tensorsmith, text_case, tmp_path):
    (tmp_path / "checked.py").write_text(
        "import os\ndef prepare(model):\n"
        "    os.write(2, b'SUMMARY: AddressSanitizer: heap-use-after-free a.cc:7 in Pack\\n')\n"
        "    os._exit(1)"
    )
    case = text_case("g (float x) => (float y) { y = Neg(x) }")
    flags = ("--backend", tmp_path / "checked.py", "--out", tmp_path / "bug", "--json")
    (finding,) = tensorsmith("reduce", case, *flags).lines
    assert finding["title"] == "AddressSanitizer: heap-use-after-free: Neg"


@pytest.fixture
def fuzz_on_gpu(tensorsmith, faulty, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))

    def run(keys, *flags):
        backend = ("--backend", f"{faulty('fake_gpu')},device=cuda{keys}")
        out = ("--out", tmp_path / "c")
        return tensorsmith("fuzz", *backend, *SMALL, *flags, *out, FAKE_GPU=str(tmp_path))

    return run


def test_a_gpu_gets_only_its_share_of_the_jobs(fuzz_on_gpu, tensorsmith, tmp_path):
    assert fuzz_on_gpu("", "--tests", 60, "--jobs", 3, "--gpu-jobs", 1).status == 0
    assert len(list(tmp_path.glob("worker-*"))) == 1
    status = json.loads(tensorsmith("status", tmp_path / "c", "--json").out)
    assert status["tests"] == 60 and {"compiler_cpu_s", "own_cpu_s"} < set(status)


def test_a_campaign_that_loses_its_gpu_files_nothing_and_is_not_clean(fuzz_on_gpu, tmp_path):
    done = fuzz_on_gpu(",trouble=lost", "--tests", 500, "--jobs", 1)
    assert done.status == 2 and "no longer runs a trivial graph" in done.err
    assert not list(tmp_path.glob("c/findings/*"))
