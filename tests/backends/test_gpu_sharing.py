"""What surrounds a GPU, tested on a back end that pretends to have one."""

import fcntl
import tempfile

import pytest

from tensorsmith.backends.compiler import parse_spec
from tensorsmith.backends.outcome import Status
from tensorsmith.backends.runner.gpu import DeviceDown, Gpu, gpu_of
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.graphgen.errors import BadInput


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
