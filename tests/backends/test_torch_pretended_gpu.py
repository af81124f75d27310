"""torch with `device=cuda`, in a worker that takes the CPU or `meta` for its GPU."""

import ast
import os
import shlex
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from random import Random

import pytest

import tensorsmith
from tensorsmith.backends.compiler import compiler_of, parse_spec
from tensorsmith.backends.outcome import Status
from tensorsmith.backends.runner.gpu import gpu_of
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.runs import Runs
from tensorsmith.execute.trial import Trial
from tensorsmith.feedback.messages import Advice
from tensorsmith.finding import Finding, finding_in
from tensorsmith.formats.torch import generator
from tensorsmith.formats.torch.judge import TorchJudge
from tensorsmith.formats.torch.program import TorchProgram
from tensorsmith.graphgen import faults
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.options import GraphOptions
from tensorsmith.graphgen.support import Support
from tensorsmith.oracles.torch.observation import Observation
from tensorsmith.oracles.verdict import Kind
from tensorsmith.triage.repro.folder import repro_for

pytestmark = pytest.mark.skipif(not find_spec("torch"), reason="torch is not installed")

PRETENDER = Path(__file__).parents[1] / "faulty" / "pretended_cuda.py"
PROGRAM = """\
import fcntl
import os

import torch


def forward(x):
    {}
    return x.exp()


def inputs():
    assert not getattr(torch, "is_poisoned", False), "CUDA error: device-side assert triggered"
    return (torch.rand(3),)
"""
ON_THE_GPU = "hasattr(torch, 'is_poisoned')"
FAILS_AT_ONCE = "torch.is_poisoned = True; raise RuntimeError('CUDA error: device-side assert')"
FAILS_WHEN_READ = "torch.is_poisoned = True; torch.Tensor.numpy = None"


def program(statement="pass"):
    return TorchProgram(PROGRAM.format(statement))


@pytest.fixture(scope="module")
def pretended(tmp_path_factory):
    def spec(kind):
        python = tmp_path_factory.mktemp("pretended") / "python"
        command = shlex.join([sys.executable, str(PRETENDER), kind])
        python.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        python.chmod(0o755)
        return parse_spec(f"torch:eager,device=cuda:99,python={python}")

    return spec


@pytest.fixture(scope="module")
def gpu(pretended):
    return pretended("cpu")


@pytest.fixture(scope="module")
def workers():
    with Workers() as pool:
        yield pool


def test_a_worker_that_cannot_place_a_program_does_not_start(pretended):
    spec = pretended("meta")
    with Workers() as workers:
        assert workers.is_usable(spec)
        with pytest.raises(BadInput, match="does not keep a program's own tensors on meta"):
            workers.warm_up(spec.with_key("env.NOTHING_IS_PLACED", "1"))


@pytest.mark.skipif(not find_spec("triton"), reason="triton is not installed")
def test_probes_do_not_leave_a_gpu_with_interpreted_kernels(gpu):
    check = "import triton; assert type(triton.language.standard.sum) is triton.JITFunction"
    with Workers() as workers:
        workers.set_probes(gpu)
        outcome = workers.run(program(check), gpu)
    assert outcome.status is Status.RAN, outcome.message


@pytest.mark.parametrize("statement", [FAILS_AT_ONCE, FAILS_WHEN_READ], ids=["raised", "late"])
def test_a_device_side_assert_in_eager_costs_one_program(statement, gpu, workers):
    with faults.collected() as noted:
        outcome = workers.run(program(statement), gpu)
    assert outcome.status is Status.REFUSED and "device-side assert" in outcome.message
    assert not noted and workers.run(program(), gpu).status is Status.RAN


def test_a_device_side_assert_in_the_envelope_costs_one_program(gpu, workers):
    in_a_mode = f"if torch._C._len_torch_dispatch_stack(): {FAILS_AT_ONCE}"
    envelope = TorchJudge(Runs(program(in_a_mode), workers)).envelope(gpu, Observation(), 1)
    assert "device-side assert" in envelope.unstable
    assert workers.run(program(), gpu).status is Status.RAN


def test_programs_and_envelopes_hold_the_device_s_lock(gpu, workers):
    lock = gpu_of(gpu)
    file = Path(lock.folder, f"tensorsmith.{os.getuid()}.{lock.resource}.use")
    take = f"fcntl.flock(open({str(file)!r}, 'a'), fcntl.LOCK_EX | fcntl.LOCK_NB)"
    checked = program(
        f"try: {take}\n    except BlockingIOError: pass\n    else: raise ValueError('unlocked')"
    )
    outcome = workers.run(checked, gpu)
    assert outcome.status is Status.RAN, outcome.message
    assert not TorchJudge(Runs(checked, workers)).envelope(gpu, Observation(), 1).unstable


def test_each_device_has_its_own_envelope(gpu, workers):
    judge = TorchJudge(Runs(program(f"x = x + 9 * {ON_THE_GPU}"), workers))
    on_the_gpu, on_the_cpu = (
        judge.envelope(spec, Observation(), 3).spreads["output"].radius.max()
        for spec in (gpu, gpu.with_key("device", None))
    )
    assert on_the_gpu > 100 * on_the_cpu


def test_a_worker_for_the_cpu_sees_no_gpu(gpu, workers):
    is_blind = program("assert os.environ.get('CUDA_VISIBLE_DEVICES') == ''")
    assert workers.run(is_blind, gpu.with_key("device", None)).status is Status.RAN


def test_a_campaign_keeps_only_programs_that_eager_runs_on_the_gpu(gpu, workers, monkeypatch):
    sources = [program(f"assert not {ON_THE_GPU}").source, program().source]
    made = ({"source": source, "subject": "", "features": []} for source in sources)
    monkeypatch.setattr(generator, "_generate", lambda *_, **__: next(made))
    writer = generator.TorchGenerator(Advice({}), 0, GraphOptions(), False, Support(), gpu, workers)
    assert writer.for_level("aot_eager", Random(0), 0).program.source == sources[1]


@pytest.mark.parametrize("key", ["option.cpp_wrapper", "export"])
def test_without_the_toolkit_a_cpp_wrapper_is_bad_input_and_is_never_drawn(
    key, gpu, workers, harmless
):
    spec = gpu.at("inductor")
    with pytest.raises(BadInput, match="need the CUDA toolkit"):
        workers.describe(spec.with_key(key, "true"))
    draw, build = compiler_of(spec).options.drawn, workers.describe(spec)
    for case in (program(), harmless):
        assert not any(draw(spec, build, Random(seed), case).get(key) for seed in range(2000))


def test_a_missing_toolkit_is_no_error_of_the_compiler(gpu, workers):
    fails = "if torch.compiler.is_compiling(): torch._dynamo.comptime.comptime(no_toolkit)"
    source = program(fails).source + (
        "\n\nimport torch._dynamo.comptime\n\n\ndef no_toolkit(_):\n"
        "    raise OSError('CUDA_HOME environment variable is not set.')\n"
    )
    verdict = NUMERIC.test(Trial(TorchProgram(source), workers), gpu.at("aot_eager")).verdict
    assert verdict.kind is Kind.UNSUPPORTED and "CUDA_HOME" in verdict.title


def repro_of(case, spec, workers):
    result = NUMERIC.test(trial := Trial(case, workers), spec)
    finding = Finding("0", "torch", str(spec), result.verdict.kind, "title", "", 1, "symptom")
    return repro_for(case).files(finding, result, trial)["repro.py"].decode()


def test_a_repro_names_the_device_and_draws_on_the_cpu(gpu, workers):
    drawing = program("x = x + torch.arange(3) * torch.compiler.is_compiling()")
    plain = TorchProgram(drawing.source.replace("torch.rand(3)", "torch.ones(3)"))
    scripts = [repro_of(each, gpu.at("aot_eager"), workers) for each in (drawing, plain)]
    assert all('torch.arange(3, device="cuda")' in script for script in scripts)
    assert ["DrawingOnTheCpu" in script for script in scripts] == [True, False]
    assert "set_default_device" not in scripts[1] and all(map(ast.parse, scripts))


def test_a_graph_s_repro_names_the_device(gpu, workers, make_case):
    case = make_case("(float[2] x) => (int64[1] y) { y = Shape(x) }", [[1, 2]])
    script = repro_of(case, gpu.at("aot_eager"), workers)
    assert 'dtype=torch.int64, device="cuda")' in script and '.to("cuda")' in script
    assert "set_default_device" not in script and ast.parse(script)


@pytest.mark.slow
def test_a_finding_on_the_gpu_alone_has_a_repro_that_names_the_device(gpu, tmp_path):
    fault = f"torch.ones(3) * (torch.compiler.is_compiling() and {ON_THE_GPU})"
    (tmp_path / "fault.py").write_text(f"import torch\n\ndef error():\n    return {fault}\n")
    source = program("x = x + error() * torch.arange(3)").source
    (file := tmp_path / "wrong.py").write_text(f"from fault import error\n{source}")
    path = tensorsmith.reduce(file, str(gpu.at("aot_eager")), tmp_path / "out", seconds=1).path
    assert "gpu-only" in finding_in(path).marks and "cuda" not in (path / "program.py").read_text()
    script = (path / "repro.py").read_text()
    assert 'device="cuda"' in script
    pretend = "import torch; torch.is_poisoned = False; torch.cuda.set_device = id\n"
    (path / "repro.py").write_text(pretend + script.replace('"cuda"', '"cpu"'))
    done = subprocess.run([sys.executable, path / "repro.py"], capture_output=True, text=True)
    assert done.returncode == 1 and "not close" in done.stderr
