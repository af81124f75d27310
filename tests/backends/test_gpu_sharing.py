"""What surrounds a GPU, tested on a back end that pretends to have one."""

import ctypes
import fcntl
import os
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import pytest

import tensorsmith
from tensorsmith.backends.compiler import parse_spec
from tensorsmith.backends.onnxruntime.driver import CUDA, OrtDriver
from tensorsmith.backends.outcome import Status
from tensorsmith.backends.runner.gpu import DeviceDown, Gpu, gpu_of
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.worker.driver import Unusable
from tensorsmith.campaign.planning import make_plan
from tensorsmith.finding import finding_in
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.options import FuzzOptions


@pytest.fixture
def on_gpu(faulty, tmp_path, monkeypatch):
    monkeypatch.setenv("FAKE_GPU", str(tmp_path))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return lambda keys: faulty("fake_gpu", f",device=cuda,{keys}")


@pytest.mark.parametrize(
    ("trouble", "status"),
    [
        ("crowded", Status.RAN),
        ("busy", Status.RAN),
        ("full", Status.CRASH),
        ("fault", Status.ERROR),
    ],
)
def test_only_a_failure_that_comes_again_alone_counts(trouble, status, on_gpu, negation, harmless):
    spec = on_gpu(f"trouble={trouble}")
    with Workers(timeout=3) as workers:
        assert workers.run(negation, spec).status is status
        assert workers.run(harmless, spec).status is Status.RAN


def wait_until(condition):
    while not condition():
        time.sleep(0.02)


@pytest.mark.parametrize(("trouble", "is_kept"), [("launch", True), ("fault", False)])
def test_only_a_spoilt_worker_is_replaced(trouble, is_kept, on_gpu, negation, harmless, tmp_path):
    spec = on_gpu(f"trouble={trouble}")
    with Workers() as workers:
        workers.run(harmless, spec)
        before = (tmp_path / "compiled").read_text()
        with Gpu("0").shared():  # another's test, for which none of this may wait
            assert workers.run(negation, spec).status is Status.ERROR
        assert workers.run(harmless, spec).status is Status.RAN
    assert ((tmp_path / "compiled").read_text() == before) is is_kept


def test_a_worker_that_was_replaced_gets_a_spare(on_gpu, negation, tmp_path):
    spec = on_gpu("trouble=fault")
    with Workers() as workers:
        workers.run(negation, spec)
        wait_until(lambda: len(list(tmp_path.glob("worker-*"))) == 3)
        started = {path.name.split("-")[1] for path in tmp_path.glob("worker-*")}
        second = (tmp_path / "compiled").read_text()
        workers.run(negation, spec)
    assert (tmp_path / "compiled").read_text() in started - {second}
    assert not list(tmp_path.glob("tensorsmith-*"))


def test_a_test_compiles_while_another_has_the_device_alone(on_gpu, harmless, tmp_path):
    def test():
        with Workers(timeout=2) as workers:
            return workers.run(harmless, on_gpu("name=a"))

    with ThreadPoolExecutor() as thread:
        with Gpu("0").alone():
            outcome = thread.submit(test)
            wait_until((tmp_path / "compiled").exists)
            time.sleep(2.5)
            assert not outcome.done()
        assert outcome.result().status is Status.RAN
    assert len(list(tmp_path.glob("worker-*"))) == 1  # the wait was taken for no hang


def test_a_campaign_uses_as_many_jobs_as_the_device_has_memory_for(tmp_path, monkeypatch):
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho 17000")
    (tmp_path / "nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    options = FuzzOptions(backend=["onnxruntime,device=cuda:77"], out=tmp_path / "out", tests=1)
    plan, _ = make_plan(options, print)
    assert [spec.get("fallback") for spec in plan.specs] == [None, "true"]
    assert plan.jobs_on_the_gpu_of(plan.specs[0]) == 4
    assert plan.jobs_on_the_gpu_of(parse_spec("onnxruntime")) is None


@pytest.mark.parametrize(("cpu", "mark"), [("right", "gpu-only"), ("wrong", "cpu-too")])
def test_a_finding_says_whether_the_cpu_has_it(cpu, mark, on_gpu, negation, tmp_path):
    spec = str(on_gpu(f"trouble=wrong,on_the_cpu={cpu}"))
    assert finding_in(tensorsmith.reduce(negation, spec, tmp_path / "out").path).marks == (mark,)


def test_a_lost_device_is_not_the_compiler_s_fault(on_gpu, negation):
    with Workers() as workers, pytest.raises(DeviceDown, match="launch failure"):
        workers.run(negation, on_gpu("trouble=lost"))


@pytest.mark.parametrize(("keys", "override"), [("name=a", "0"), ("precision=tf32", "None")])
def test_tf32_is_off_unless_it_is_declared(keys, override, on_gpu, harmless, tmp_path, monkeypatch):
    monkeypatch.delenv("NVIDIA_TF32_OVERRIDE", raising=False)
    with Workers() as workers:
        workers.run(harmless, on_gpu(keys))
    assert list(tmp_path.glob(f"worker-*-{override}"))


def test_a_back_end_must_say_that_it_has_the_device(on_gpu, faulty):
    with Workers() as workers:
        with pytest.raises(BadInput, match="declines CUDA:1"):
            workers.describe(faulty("fake_gpu", ",device=cuda:1"))
        with pytest.raises(BadInput, match="define supports_device"):
            workers.describe(faulty("correct", ",device=cuda"))


def test_tests_share_a_device_until_one_needs_it_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))

    def another_may(mode):
        with next(tmp_path.glob("*.use")).open() as file:
            try:
                fcntl.flock(file, mode | fcntl.LOCK_NB)
            except BlockingIOError:
                return False
        return True

    gpu = Gpu("0")
    with gpu.shared():
        assert another_may(fcntl.LOCK_SH) and not another_may(fcntl.LOCK_EX)
    with gpu.alone(), gpu.shared():
        assert not another_may(fcntl.LOCK_SH)
    assert another_may(fcntl.LOCK_EX)


def test_one_device_has_one_name(monkeypatch):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    texts = ("torch,device=cuda:3", "tvm,device=cuda,env.CUDA_VISIBLE_DEVICES=3")
    assert [gpu_of(parse_spec(text)).name for text in texts] == ["3", "3"]
    assert gpu_of(parse_spec("torch")) is None
    assert gpu_of(parse_spec("onnxruntime,provider=CUDAExecutionProvider")).name == "0"


def test_a_cuda_build_of_onnx_runtime_says_that_the_gpu_driver_is_missing(monkeypatch):
    driver = OrtDriver("onnxruntime")
    driver.ort = Mock(get_available_providers=lambda: [CUDA])
    monkeypatch.setattr(driver, "session", Mock(side_effect=RuntimeError("no fallback to CPU")))
    monkeypatch.setattr(ctypes, "CDLL", Mock(side_effect=OSError))
    with pytest.raises(Unusable, match="no GPU driver"):
        driver.use_gpu(0)
