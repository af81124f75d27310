import os
import subprocess
import sys
import textwrap
from pathlib import Path

import psutil
import pytest

from tensorsmith.backends.compiler import parse_spec
from tensorsmith.backends.outcome import Status
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.onnx.trivial import TRIVIAL_NODES, trivial_case

PATIENCE_S = 60


def descendants():
    return set(psutil.Process().children(recursive=True))


def assert_all_end(processes):
    for _ in range(PATIENCE_S * 10):
        _, alive = psutil.wait_procs(processes, timeout=0.1)
        if all(process.status() == psutil.STATUS_ZOMBIE for process in alive):
            return
    pytest.fail(f"still running: {alive}")


@pytest.mark.parametrize(
    ("name", "limits", "status", "words"),
    [
        ("raises", {}, Status.ERROR, "no register"),
        ("segfault", {}, Status.CRASH, "SIGSEGV"),
        ("hang", {"timeout": 2}, Status.HANG, "within 2 s"),
        ("eats_memory", {"memory": 500 << 20}, Status.CRASH, "memory limit"),
    ],
)
def test_a_failure_costs_one_test(name, limits, status, words, faulty, negation, harmless):
    before = descendants()
    with Workers(**limits) as workers:
        outcome = workers.run(negation, faulty(name))
        assert (outcome.status, outcome.stage) == (status, "compile")
        assert words in outcome.message
        assert workers.run(harmless, faulty(name)).outputs[0][0].tolist() == [1, 0]
    assert descendants() <= before


def test_errors_and_crashes_name_their_innermost_frames(workers, faulty, negation):
    assert workers.run(negation, faulty("raises")).frames[0] == "raises.py:lower"
    assert "segfault.py:lower" in workers.run(negation, faulty("segfault")).frames


@pytest.mark.parametrize(
    ("name", "violation"),
    [
        ("correct", ""),
        ("modifies_inputs", "input x was modified"),
        ("reuses_output", "output y was overwritten by a later call"),
    ],
)
def test_the_calling_convention_is_watched(name, violation, workers, faulty, negation):
    outcome = workers.run(negation, faulty(name))
    assert outcome.violation == violation
    assert [outputs[0].tolist() for outputs in outcome.outputs] == [[-1, 2], [-3, -4]]


def test_levels_and_passes_share_a_worker_until_a_fresh_one_is_asked_for(harmless):
    before, spec = descendants(), parse_spec("onnxruntime:basic")
    with Workers() as workers:
        workers.run(harmless, spec)
        first = descendants() - before
        workers.run(harmless, spec.at("all").without_passes(["ConstantFolding"]))
        assert descendants() - before == first
        assert workers.run(harmless, spec, fresh=True).status is Status.RAN
        now = descendants() - before
        assert now != first and len(now) == len(first)  # one fork has replaced another


def test_killing_the_job_takes_the_worker_its_children_and_its_files(faulty, negation, tmp_path):
    script = f"""
        import numpy, onnx
        from tensorsmith.backends.runner.workers import Workers
        from tensorsmith.backends.compiler import parse_spec
        from tensorsmith.graphgen.onnx.case import Case
        model = onnx.load_model_from_string({negation.serialized!r})
        case = Case(model, ({{"x": numpy.float32([1, 2])}},))
        Workers().run(case, parse_spec({str(faulty("hang"))!r}))
    """
    command = [sys.executable, "-c", textwrap.dedent(script)]
    with psutil.Popen(command, env={"TMPDIR": str(tmp_path), "PATH": "/usr/bin:/bin"}) as job:
        while not any(child.name() == "sleep" for child in job.children(recursive=True)):
            with pytest.raises(psutil.TimeoutExpired):
                job.wait(0.1)
        family = job.children(recursive=True)
        job.kill()
    assert_all_end(family)
    assert not list(tmp_path.glob("tensorsmith-*"))


def test_a_worker_runs_from_a_folder_with_its_own_backends(tmp_path, monkeypatch, harmless):
    (tmp_path / "backends").mkdir()
    (tmp_path / "backends" / "__init__.py").touch()
    (tmp_path / "backends" / "board.py").write_text("from onnxruntime.backend import prepare")
    monkeypatch.chdir(tmp_path)
    with Workers() as workers:
        for text in ("onnxruntime:all", "backends.board"):
            assert workers.run(harmless, parse_spec(text)).status is Status.RAN


def test_a_worker_has_onnxruntime_s_telemetry_off(tmp_path, monkeypatch, harmless):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    (tmp_path / "told.py").write_text(
        "import os\ndef prepare(model): raise RuntimeError(os.getenv('ORT_DISABLE_TELEMETRY'))"
    )
    with Workers() as workers:
        outcome = workers.run(harmless, parse_spec(str(tmp_path / "told.py")))
    assert outcome.message == "RuntimeError: 1"


def test_a_missing_compiler_says_how_to_install_it(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare"], check=True)
    python = tmp_path / "bare" / "bin" / "python"
    with Workers() as workers:
        with pytest.raises(BadInput, match="No module named 'numpy'"):
            workers.describe(parse_spec(f"tvm,python={python}"))
        packages = next((tmp_path / "bare").glob("lib/*/site-packages"))
        for folder in Path(sys.modules["numpy"].__file__).parent.parent.glob("numpy*"):
            (packages / folder.name).symlink_to(folder)
        with pytest.raises(BadInput, match=r"^tvm is not installed.*pip install"):
            workers.describe(parse_spec(f"tvm,python={python}"))
        with pytest.raises(BadInput, match="cannot be run"):
            workers.describe(parse_spec(f"tvm,python={tmp_path / 'absent'}"))


on_two_cores = pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="it needs two cores")


def fewest_cores(processes):
    return min(len(process.cpu_affinity()) for process in processes)


@on_two_cores
def test_only_a_test_without_threads_is_kept_to_one_core():
    allowed, before, case = os.sched_getaffinity(0), descendants(), trivial_case(TRIVIAL_NODES[0])

    def fewest_cores_after(spec):
        assert workers.run(case, parse_spec(spec)).status is Status.RAN
        assert os.sched_getaffinity(0) == allowed
        return fewest_cores(descendants() - before)

    with Workers() as workers:
        # A test that is held up is let go, so it may take a few.
        assert any(fewest_cores_after("onnxruntime:all") == 1 for _ in range(50))
        assert fewest_cores_after("onnxruntime:all,option.intra_op_num_threads=2") == len(allowed)


@on_two_cores
@pytest.mark.parametrize(
    ("text", "is_pinned"), [("tvm:zero", True), ("tvm:zero,env.TVM_NUM_THREADS=2", False)]
)
def test_only_a_sample_without_threads_is_taken_on_our_core(text, is_pinned):
    before, spec = descendants(), parse_spec(text)

    def fewest_cores_after_a_sample():
        assert workers.sample(spec, 0).status is Status.RAN
        return fewest_cores(descendants() - before)

    with Workers() as workers:
        workers.hold(trivial_case(TRIVIAL_NODES[0]), spec, 0)
        assert any(fewest_cores_after_a_sample() == 1 for _ in range(20)) == is_pinned
