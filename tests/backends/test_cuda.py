"""Every CUDA level, on a real GPU: `make test-gpu`.

GPU_PYTHON names an interpreter with CUDA builds of the compilers. A rehearsal sets GPU_DEVICE=cpu.
"""

import os
import shutil
import subprocess

import numpy as np
import pytest

import tensorsmith
from tensorsmith.backends.compiler import parse_spec
from tensorsmith.backends.outcome import Status
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.torch.cuda import NO_TOOLKIT
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.runs import Runs
from tensorsmith.execute.trial import Trial
from tensorsmith.finding import finding_in
from tensorsmith.formats.torch.judge import TorchJudge
from tensorsmith.formats.torch.program import TorchProgram
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.oracles.torch.observation import Observation
from tensorsmith.oracles.verdict import Kind

GPU_PYTHON, DEVICE = os.environ.get("GPU_PYTHON"), os.environ.get("GPU_DEVICE", "cuda")
MEMORY = 16 << 30
LEVELS = [
    *(f"onnxruntime:{level}" for level in ("disable", "basic", "extended", "layout", "all")),
    *(f"tvm:{level}" for level in ("default", "zero", "o0", "random")),
    *(f"torch:{level}" for level in ("eager", "aot_eager", "inductor", "max-autotune")),
]
COMPILERS = ["onnxruntime", "tvm", "torch"]
needs_a_gpu = pytest.mark.skipif(not GPU_PYTHON, reason="needs a GPU; there, run make test-gpu")
needs_cuda_itself = pytest.mark.skipif(DEVICE != "cuda", reason="it cannot be rehearsed")
PROGRAM = """\
import torch

layer = torch.nn.Linear(8, 8)


def forward(x):
    {}


def inputs():
    return (torch.randn(4, 8),)
"""


def program(*statements):
    return TorchProgram(PROGRAM.format("\n    ".join(statements)))


TRAINING = program(
    f"assert x.is_{DEVICE}",
    "with torch.autocast('cpu', dtype=torch.bfloat16): y = layer(x)",
    "assert y.dtype == torch.bfloat16",
    "return (y + torch.arange(8) + torch.tensor([0.5]) + torch.eye(4, 8)).softmax(1)",
)


@pytest.fixture(scope="module")
def workers():
    with Workers(memory=MEMORY) as pool:
        yield pool


def on_cuda(text):
    return f"{text},device={DEVICE},python={GPU_PYTHON}"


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
@needs_cuda_itself
def test_a_node_that_onnxruntime_would_leave_on_the_cpu_is_a_refusal(workers, make_case):
    case = make_case("(float[2, 2] x) => (float y) { y = Det(x) }", [[[1, 2], [3, 4]]], opset=17)
    assert workers.run(case, parse_spec(on_cuda("onnxruntime:all"))).status is Status.REFUSED


@needs_a_gpu
def test_torch_is_sound_after_a_device_fault(workers, make_case):
    graph = "(float[2] x, int64[1] i) => (float[1] y) { y = GatherElements(x, i) }"
    spec = parse_spec(on_cuda("torch:eager"))
    assert workers.run(make_case(graph, [[1, 2], [99]]), spec).status is not Status.RAN
    assert workers.run(make_case(graph, [[1, 2], [1]]), spec).outputs[0][0].tolist() == [2]


@needs_a_gpu
@pytest.mark.parametrize("level", ["eager", "dynamo", "aot_eager", "inductor"])
def test_a_torch_program_makes_its_tensors_on_the_device(level, workers):
    verdict = NUMERIC.test(Trial(TRAINING, workers), parse_spec(on_cuda(f"torch:{level}"))).verdict
    assert verdict.kind is Kind.OK, verdict


@needs_a_gpu
def test_a_torch_program_has_the_cpu_s_weights_and_inputs(workers):
    gpu = parse_spec(on_cuda("torch:eager"))
    drawing = program("return x, layer.weight")
    there, here = (
        Observation.decoded(workers.run(drawing, spec).outputs[0]).values
        for spec in (gpu, gpu.with_key("device", None))
    )
    assert all(there[name].same_as(here[name]) for name in ("output[0]", "output[1]"))


@needs_a_gpu
def test_a_torch_program_has_an_envelope(workers):
    judge = TorchJudge(Runs(TRAINING, workers))
    envelope = judge.envelope(parse_spec(on_cuda("torch:eager")), Observation())
    assert not envelope.unstable and envelope.spreads["output"].radius.any()


@needs_a_gpu
@needs_cuda_itself
def test_a_torch_program_with_a_device_side_assert_costs_one_test(workers):
    spec = parse_spec(on_cuda("torch:eager"))
    outcome = workers.run(program("return x[torch.tensor([99])]"), spec)
    assert outcome.status is Status.REFUSED and "assert" in outcome.message
    assert workers.run(TRAINING, spec).status is Status.RAN


@needs_a_gpu
def test_a_torch_program_has_a_cpp_wrapper_or_is_told_why_not(workers):
    spec = parse_spec(on_cuda("torch:inductor"))
    wrapped = spec.with_key("option.cpp_wrapper", "true")
    if NO_TOOLKIT in workers.describe(spec).notes:
        with pytest.raises(BadInput, match="CUDA toolkit"):
            workers.describe(wrapped)
    else:
        for _ in range(2):  # the second finds the first one's files gone
            verdict = NUMERIC.test(Trial(program("return x + 1"), workers), wrapped).verdict
            assert verdict.kind is Kind.OK, verdict


@needs_a_gpu
def test_a_torch_program_reduces_to_a_repro_for_the_device(tmp_path):
    kernels = "triton" if DEVICE == "cuda" else "cpp"
    spec = on_cuda(f"torch:inductor,option.{kernels}.inject_relu_bug_TESTING_ONLY=accuracy")
    (file := tmp_path / "relu.py").write_text(program("return layer(x).relu() * 2").source)
    path = tensorsmith.reduce(file, spec, tmp_path / "bug", seconds=30, memory=MEMORY).path
    assert ("gpu-only" in finding_in(path).marks) == (DEVICE == "cuda")
    repro = subprocess.run([GPU_PYTHON, path / "repro.py"], capture_output=True, text=True)
    assert repro.returncode == 1 and "not close" in repro.stderr, repro.stderr


@pytest.mark.skipif(shutil.which("nvidia-smi") is not None, reason="this machine may have a GPU")
@pytest.mark.parametrize("name", COMPILERS)
def test_without_a_gpu_nothing_runs_on_the_cpu_instead(name, workers):
    with pytest.raises(BadInput, match=r"CUDA|is not installed"):
        workers.describe(parse_spec(f"{name},device=cuda"))
