"""What a campaign must outlive, and the limits that it must keep."""

import errno
import itertools
import os
import pty
import shutil
import signal
import sqlite3
import subprocess
import sys
from collections import namedtuple
from concurrent.futures import Future

import pytest

from tensorsmith.backends.compiler import parse_spec
from tensorsmith.backends.runner import cgroups, client
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.campaign.capacity import default_jobs
from tensorsmith.campaign.executors.executor import JobLost
from tensorsmith.campaign.executors.local import LocalExecutor
from tensorsmith.campaign.job import tasks
from tensorsmith.campaign.store.store import Store
from tensorsmith.campaign.store.writer import Writer
from tensorsmith.graphgen import disk
from tensorsmith.graphgen.onnx.trivial import trivial_case

SMALL = ("--ops=Neg,Abs,Relu", "--dtypes=float32", "--nodes=2", "--seed=1", "--jobs=1")


@pytest.fixture
def fuzz(tensorsmith, faulty, tmp_path):
    def run(tests, out="campaign", keys=""):
        flags = ("--tests", tests, "--json", "--out", tmp_path / out)
        return tensorsmith("fuzz", "--backend", faulty("wrong") + keys, *SMALL, *flags)

    return run


def no_space(*_):
    raise OSError(errno.ENOSPC, "No space left on device")


def full_database(store, *_):
    store.db.execute("PRAGMA max_page_count = 1")
    store.db.execute("INSERT INTO corpus VALUES ('', 0, zeroblob(1000000), '', '')")


@pytest.mark.parametrize(
    "fault", [(disk, "write_files", no_space), (Store, "settle", full_database)]
)
def test_a_full_disk_stops_the_run_and_loses_nothing(fuzz, tensorsmith, tmp_path, fault):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(*fault)
        assert fuzz(10).is_refusal("Make room, and the same command goes on")
    (status,) = tensorsmith("status", tmp_path / "campaign", "--json").lines
    (finding,) = fuzz(status["tests"]).lines
    assert status["untriaged"] == finding["count"] > 0


def test_a_failure_on_a_full_scratch_disk_is_no_finding(
    tensorsmith, text_case, faulty, monkeypatch
):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: namedtuple("Usage", "free")(0))
    case = text_case("g (float[3] x) => (float[3] y) { y = Neg(x) }")
    assert tensorsmith("check", case, "--backend", faulty("raises")).is_refusal("is full")


def test_a_failure_while_the_kernel_kills_for_memory_is_no_finding(
    tensorsmith, text_case, faulty, monkeypatch, tmp_path
):
    monkeypatch.setattr(client, "oom_kills", itertools.count().__next__)
    case, backend = text_case("g (float[3] x) => (float[3] y) { y = Neg(x) }"), faulty("raises")
    assert tensorsmith("check", case, "--backend", backend).is_refusal("ran out of memory")
    done = tensorsmith("fuzz", "--backend", backend, *SMALL, "--tests=20", "--out", tmp_path / "c")
    assert done.status == 0 and "got no verdict, because the container" in done.err


@pytest.mark.parametrize(
    ("membership", "file", "text"),
    [
        ("0::/a", "a/memory.events", "max 9\noom 4\noom_kill 3\noom_group_kill 0\n"),
        ("4:memory:/docker/x", "memory/memory.oom_control", "oom_kill_disable 0\noom_kill 3\n"),
    ],
)
def test_the_kernels_kills_are_counted_in_both_cgroup_versions(
    tmp_path, monkeypatch, membership, file, text
):
    disk.write_files(tmp_path, {file: text.encode(), "own": membership.encode()})
    monkeypatch.setattr(cgroups, "CGROUPS", tmp_path)
    monkeypatch.setattr(cgroups, "MEMBERSHIP", tmp_path / "own")
    monkeypatch.setattr(cgroups, "_oom_counter", cgroups._oom_counter.__wrapped__)
    assert cgroups.oom_kills() == 3


def test_a_replay_that_is_lost_with_its_worker_is_run_again(fuzz, monkeypatch):
    assert fuzz(10).status == 1
    lost, submit = Future(), LocalExecutor.submit

    def lose_the_first_replay(executor, target, task, *arguments):
        if task is not tasks.recheck or lost.done():
            return submit(executor, target, task, *arguments)
        lost.set_exception(JobLost())
        return lost

    monkeypatch.setattr(LocalExecutor, "submit", lose_the_first_replay)
    done = fuzz(10, keys=",env.FAULTY_TRIGGER=Sin")  # a build without the bug
    assert lost.done() and "fixed in this build" in done.err


def test_a_campaign_can_be_read_but_not_joined_while_it_runs(fuzz, tensorsmith, tmp_path):
    (finding,) = fuzz(10).lines
    campaign = tmp_path / "campaign"
    with Writer(campaign, "another run"):
        assert fuzz(20).is_refusal("is running in")
        assert tensorsmith("status", campaign, "--json").lines[0]["running"]
        assert tensorsmith("findings", campaign, "--json").lines == [finding]
        assert tensorsmith("report", campaign, "--out", tmp_path / "r.html").status == 0
    assert not tensorsmith("status", campaign, "--json").lines[0]["running"]


def test_a_campaign_can_be_moved(fuzz, tmp_path):
    (before,) = fuzz(10).lines
    (tmp_path / "campaign").rename(tmp_path / "moved #1?")
    (tmp_path / "moved #1?/findings/.half.new").mkdir()
    (after,) = fuzz(20, "moved #1?").lines
    assert after["id"] == before["id"] and after["count"] > before["count"]
    assert os.listdir(tmp_path / "moved #1?/findings") == [after["id"]]  # noqa: PTH208


def test_a_damaged_database_is_named(fuzz, tensorsmith, tmp_path):
    fuzz(10)
    path = tmp_path / "campaign/campaign.sqlite"
    path.write_bytes(path.read_bytes()[:6000])
    assert tensorsmith("status", path.parent).is_refusal("campaign.sqlite cannot be used")
    assert fuzz(20).is_refusal("campaign.sqlite cannot be used")


def test_a_waiting_hit_that_the_next_build_lacks_is_dropped(fuzz, tensorsmith, faulty, tmp_path):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(disk, "write_files", no_space)
        fuzz(10)
    mended = f"--backend={faulty('correct')},name=wrong"
    done = tensorsmith("fuzz", mended, *SMALL, "--tests=20", "--out", tmp_path / "campaign")
    assert done.status == 0
    with sqlite3.connect(tmp_path / "campaign/campaign.sqlite") as database:
        assert database.execute("SELECT count(*) FROM hits").fetchone() == (0,)


def test_a_worker_that_leaks_is_replaced(tmp_path, monkeypatch):
    (tmp_path / "leaky.py").write_text(
        "import os, numpy\n"
        "hoard = []\n"
        "class prepare:\n"
        "    def __init__(self, model): hoard.append(numpy.ones(40 << 20, 'u1'))\n"
        "    def run(self, inputs): return [numpy.array(len(hoard))]\n"
    )
    monkeypatch.setattr(client.Client, "_is_old", True)
    monkeypatch.setattr(client, "WATCH_INTERVAL_S", 0)
    case, spec = trivial_case("Relu(x)"), parse_spec(str(tmp_path / "leaky.py"))
    with Workers() as workers:
        assert [int(workers.run(case, spec).outputs[0][0]) for _ in range(4)] == [1, 2, 1, 2]


@pytest.mark.parametrize(
    ("membership", "files", "jobs"),
    [
        ("0::/a/b", {"a/b/cpu.max": "max 100000", "a/cpu.max": "350000 100000"}, 3),
        ("0::/", {"cpu.max": "50000 100000"}, 1),
        ("0::/", {"cpu.max": "max 100000", "memory.max": str(5 << 30)}, 5),
        ("0::/", {"memory.max": "max"}, 64),
        (
            "4:cpu,cpuacct:/docker/x",
            {"cpu,cpuacct/cpu.cfs_quota_us": "400", "cpu,cpuacct/cpu.cfs_period_us": "100"},
            4,
        ),
        ("4:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100"}, 64),
        ("5:memory:/", {"memory/memory.limit_in_bytes": str(2 << 30)}, 2),
    ],
)
def test_the_default_jobs_respect_a_container(tmp_path, monkeypatch, membership, files, jobs):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64))
    monkeypatch.setattr("psutil.virtual_memory", lambda: namedtuple("Memory", "total")(1 << 40))
    disk.write_files(
        tmp_path, {name: text.encode() for name, text in {**files, "own": membership}.items()}
    )
    assert default_jobs(1, tmp_path, tmp_path / "own") == jobs


def test_a_terminal_gets_a_live_panel_and_ctrl_c_a_summary(faulty, tmp_path):
    ours, its = pty.openpty()
    command = [
        sys.executable,
        "-m",
        "tensorsmith",
        "fuzz",
        "--backend",
        faulty("one_board"),
        *SMALL,
    ]
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "200", "BOARD": str(tmp_path / "board")}
    with subprocess.Popen(
        [*command, "--time=1h", "--out", tmp_path / "c"],
        stdout=subprocess.PIPE,
        stderr=its,
        env=environment,
        start_new_session=True,
    ) as process:
        os.close(its)
        screen = b""
        try:
            while (
                b"time left" not in screen
                or b"one_board.py " not in screen.rpartition(b"time left")[2]
            ):
                screen += os.read(ours, 1 << 16)
        finally:
            os.killpg(process.pid, signal.SIGINT)
        summary = process.communicate()[0]
    os.close(ours)
    assert process.returncode == 0 and b"0 findings" in summary and b"tests a second" in screen
    assert (tmp_path / "board").read_text().endswith("closed\n")
