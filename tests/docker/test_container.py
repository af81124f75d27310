"""One container, used as docs/docker.md says."""

import os
import re
from contextlib import ExitStack

import pytest

from tests.docker.engine import docker, inspect, json_lines, logs, unique_name, wait_until

pytestmark = [pytest.mark.docker, pytest.mark.timeout(1800)]  # the first also builds the image

SMALL = ("--ops=Neg,Abs,Relu,Floor", "--dtypes=float32", "--nodes=1", "--seed=1", "--out=campaign")
FAULTY = ("fuzz", "--backend=/backends/wrong.py", *SMALL)
SOUND = ("fuzz", "--backend=onnxruntime", *SMALL, "--tests=5")


@pytest.fixture
def run(image, backends):
    """`docker run OPTIONS IMAGE WORDS`. A test's containers share one volume."""

    def run(options, *words, results=None, status=0):
        mounts = [f"--volume={results or volume}:/results", f"--volume={backends}:/backends:ro"]
        cleanup.callback(docker, "rm", "--force", name := unique_name(), status=None)
        return docker("run", "--name", name, *mounts, *options, image, *words, status=status)

    with ExitStack() as cleanup:
        docker("volume", "create", volume := unique_name())
        cleanup.callback(docker, "volume", "rm", volume)
        yield run


def jobs_of(done):
    return int(re.search(r"in (\d+) jobs?", done.stderr)[1])


def test_an_image_for_onnx_runtime_has_no_other_compiler(run):
    found = json_lines(run([], "doctor", "--json"))
    assert [each["backend"] for each in found if each["works"]] == ["onnxruntime"]
    assert all("not installed" in each["problem"] for each in found if not each["works"])
    search = "for name in cc c++ clang python; do command -v $name; done"
    assert run(["--entrypoint=sh"], "-c", search).stdout.split() == ["/opt/venv/bin/python"]


def test_a_campaign_is_watched_stopped_resumed_and_reported(run, tmp_path):
    weekend = run(["--detach"], *FAULTY, "--jobs=1", "--time=2d").stdout.strip()

    def status():
        return json_lines(docker("exec", weekend, "tensorsmith", "status", "campaign", "--json"))[0]

    wait_until(lambda: "new: wrong" in logs(weekend), weekend)
    assert status()["running"]

    docker("stop", weekend)
    assert inspect(weekend)["State"]["ExitCode"] == 1
    assert "/repro.py" in logs(weekend) and "\x1b" not in logs(weekend)
    (stopped,) = json_lines(run([], "status", "campaign", "--json"))
    assert not stopped["running"] and f"{stopped['tests']:,} tests in" in logs(weekend)
    (before,) = json_lines(run([], "findings", "campaign", "--json", status=None))

    docker("start", weekend)
    wait_until(lambda: status()["tests"] > stopped["tests"] + 100, weekend)
    docker("stop", weekend)
    (after,) = json_lines(run([], "findings", "campaign", "--json", status=None))
    assert after["id"] == before["id"] and after["count"] > before["count"]

    assert not run([], "report", "campaign", "--out=report.html").stderr
    docker("cp", f"{weekend}:/results/report.html", tmp_path)
    assert after["id"] in (tmp_path / "report.html").read_text()


def test_any_user_can_write_a_campaign_to_a_folder_of_theirs(run, tmp_path):
    own = tmp_path.stat()
    user, group = (own.st_uid, own.st_gid) if own.st_uid else (4321, 4321)
    if not own.st_uid:
        os.chown(tmp_path, user, group)
    refused = run([], *FAULTY, "--tests=20", results=tmp_path, status=None)
    assert refused.returncode and "ermission denied" in refused.stderr

    options = [f"--user={user}:{group}"]
    done = run(options, *FAULTY, "--tests=20", results=tmp_path, status=1)
    assert "warning" not in done.stderr.lower()
    assert not run(options, "report", "campaign", "--out=report.html", results=tmp_path).stderr
    assert [*tmp_path.glob("campaign/findings/*/repro.py")]
    assert {(f.stat().st_uid, f.stat().st_gid) for f in tmp_path.rglob("*")} == {(user, group)}


def test_limits_on_cpus_and_memory_lower_the_jobs(run):
    assert jobs_of(run([], *SOUND)) > 1, "this test needs two cores and 2 GiB"
    assert jobs_of(run(["--cpus=1"], *SOUND)) == 1
    assert jobs_of(run(["--memory=1500m"], *SOUND)) == 1


def test_a_test_that_the_memory_limit_kills_is_no_finding(run):
    limit = ["--memory=600m", "--memory-swap=600m"]
    done = run(limit, "fuzz", "--backend=/backends/hungry.py", *SMALL, "--tests=10")
    assert re.search(r"warning: \d+ tests? got no verdict, .* ran out of memory", done.stderr)
    (status,) = json_lines(run([], "status", "campaign", "--json"))
    assert (status["tests"], status["findings"], status["untriaged"]) == (10, 0, 0)


def test_a_runaway_is_still_found_if_its_own_limit_is_the_lower(run):
    words = ("fuzz", "--backend=/backends/eats_memory.py", *SMALL, "--tests=10", "--no-reduce")
    done = run(["--memory=1g", "--memory-swap=1g"], *words, "--memory=200M", status=1)
    assert "past the memory limit" in done.stdout


def test_a_mounted_build_is_the_one_that_is_tested(run, tmp_path):
    doctor = ("doctor", "--json", "--backend")
    (installed,) = json_lines(run([], *doctor, "onnxruntime"))
    donor = run(["--detach"], "--help").stdout.strip()
    docker("cp", f"{donor}:{installed['path']}", tmp_path)
    with (tmp_path / "onnxruntime/__init__.py").open("a") as source:
        source.write('__version__ += "+mine"\n')
    tmp_path.chmod(0o755)

    mount, spec = [f"--volume={tmp_path}:/mine:ro"], "onnxruntime,env.PYTHONPATH=/mine"
    (mine,) = json_lines(run(mount, *doctor, spec))
    assert mine["path"] == "/mine/onnxruntime" and mine["fingerprint"] != installed["fingerprint"]
    done = run(mount, "fuzz", "--backend", spec, *SMALL, "--tests=20")
    assert "+mine, imported from /mine/onnxruntime" in done.stderr
