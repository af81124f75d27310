"""Every CUDA level, on a real GPU: `make test-gpu`.

GPU_PYTHON names an interpreter with CUDA builds of the compilers. With it, none may be missing.
"""

import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest

from tensorsmith.backends.compiler import parse_spec
from tensorsmith.backends.outcome import Status
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.trial import Trial
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.oracles.verdict import Kind

GPU_PYTHON = os.environ.get("GPU_PYTHON")
LEVELS = [
    *(f"onnxruntime:{level}" for level in ("disable", "basic", "extended", "layout", "all")),
    *(f"tvm:{level}" for level in ("default", "zero", "o0", "random")),
    *(f"torch:{level}" for level in ("eager", "aot_eager", "inductor", "max-autotune")),
]
COMPILERS = ["onnxruntime", "tvm", "torch"]
needs_a_gpu = pytest.mark.skipif(not GPU_PYTHON, reason="needs a GPU; there, run make test-gpu")


def on_cuda(text):
    return f"{text},device=cuda,python={GPU_PYTHON}"


@needs_a_gpu
@pytest.mark.parametrize("text", LEVELS)
def test_a_product_is_right_to_float32_s_precision(text, workers, make_case):
    graph = """(float[64, 64] x, float[64, 64] w) => (float[64, 64] y) <float half = {0.5}>
        { m = MatMul(x, w) y = Mul(m, half) }"""
    sets = 1 + np.random.default_rng(0).random((2, 2, 64, 64))
    result = NUMERIC.test(
        Trial(make_case(graph, *sets, opset=17), workers), parse_spec(on_cuda(text))
    )
    assert result.verdict.kind is Kind.OK, result.verdict
    np.testing.assert_allclose(result.outcome.outputs[0][0], sets[0, 0] @ sets[0, 1] / 2, 1e-5)


@needs_a_gpu
def test_a_node_that_onnxruntime_would_leave_on_the_cpu_is_a_refusal(workers, make_case):
    case = make_case("(float[2, 2] x) => (float y) { y = Det(x) }", [[[1, 2], [3, 4]]], opset=17)
    assert workers.run(case, parse_spec(on_cuda("onnxruntime:all"))).status is Status.REFUSED


@needs_a_gpu
def test_the_test_after_a_device_fault_is_sound(workers, make_case):
    graph = "(float[2] x, int64[1] i) => (float[1] y) { y = GatherElements(x, i) }"
    spec = parse_spec(on_cuda("torch:eager"))
    assert workers.run(make_case(graph, [[1, 2], [99]]), spec).status is not Status.RAN
    assert workers.run(make_case(graph, [[1, 2], [1]]), spec).outputs[0][0].tolist() == [2]


@needs_a_gpu
@pytest.mark.parametrize("name", COMPILERS)
def test_a_short_campaign_runs(name, tmp_path):
    command = [sys.executable, "-m", "tensorsmith"]
    flags = ["--backend", on_cuda(name), "--tests", "10", "--seed", "1", "--no-reduce"]
    assert subprocess.run([*command, "fuzz", *flags, "--out", tmp_path]).returncode in (0, 1)
    status = json.loads(subprocess.check_output([*command, "status", tmp_path, "--json"]))
    assert status["verdicts"]["ok"] and not (tmp_path / "faults.log").exists()


@pytest.mark.skipif(shutil.which("nvidia-smi") is not None, reason="this machine may have a GPU")
@pytest.mark.parametrize("name", COMPILERS)
def test_without_a_gpu_nothing_runs_on_the_cpu_instead(name, workers):
    with pytest.raises(BadInput, match=r"CUDA|is not installed"):
        workers.describe(parse_spec(f"{name},device=cuda"))
