"""Real Dask processes, all on 127.0.0.1."""

import importlib
import json
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from pathlib import Path

import pytest
import trustme

from tensorsmith.backends.compiler import parse_spec
from tensorsmith.campaign.executors import cluster
from tensorsmith.campaign.executors.executor import JobLost
from tensorsmith.campaign.executors.scheduler import Tls
from tensorsmith.campaign.plan import Plan
from tensorsmith.campaign.store.reader import Campaign, is_campaign
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.options import GraphOptions

# Neg alone: beside an empty Neg, the planted fault would show in another operator, and apart.
SMALL = ("--ops=Neg", "--dtypes=float32", "--nodes=2", "--seed=1", "--json")
LOCAL = ("--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0")


class Dask(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder, self.flags = folder, ()

    def start(self, *arguments, cwd=None):
        command = [sys.executable, "-m", "dask", *map(str, arguments), *LOCAL, *self.flags]
        process = subprocess.Popen(command, stderr=subprocess.DEVNULL, cwd=cwd or self.folder)
        self.callback(process.wait)
        self.callback(process.kill)
        return process

    def scheduler(self, *flags, port=0):
        self.flags, file = flags, self.folder / "scheduler.json"
        file.unlink(missing_ok=True)
        process = self.start("scheduler", f"--port={port}", "--scheduler-file", file)
        while not (file.exists() and file.read_text().endswith("}")):
            assert process.poll() is None
            time.sleep(0.05)
        self.address = json.loads(file.read_text())["address"]
        return process

    def worker(self, name, cwd=None):
        flags = ("--nthreads=1", "--no-nanny", "--name", name, "--local-directory", self.folder)
        return self.start("worker", self.address, *flags, cwd=cwd)


@pytest.fixture
def dask(tmp_path):
    with Dask(tmp_path) as processes:
        yield processes


def machine(folder, faulty, source):
    """A working folder with its own copy of the back end, as another machine would have."""
    folder.mkdir()
    (folder / "planted.py").write_text(Path(faulty("planted")).read_text())
    (folder / "mine.py").write_text(Path(faulty(source)).read_text())
    return folder


def test_a_campaign_outlives_its_workers_and_refuses_another_build(
    dask, tensorsmith, faulty, tmp_path
):
    home, out = machine(tmp_path / "home", faulty, "wrong"), tmp_path / "home/campaign"
    dask.scheduler()
    first = dask.worker("first", machine(tmp_path / "a", faulty, "wrong"))
    dask.worker("stranger", machine(tmp_path / "b", faulty, "correct"))

    def replace_the_worker():
        while first.poll() is None:
            time.sleep(0.1)
            if is_campaign(out):
                with Campaign(out) as campaign:
                    if campaign.status().findings:
                        first.kill()
        dask.worker("second", machine(tmp_path / "c", faulty, "wrong"))

    threading.Thread(target=replace_the_worker, daemon=True).start()
    flags = ("--cluster", dask.address, "--tests=400", "--out", out)
    done = tensorsmith("fuzz", "--backend=mine.py", *SMALL, *flags, cwd=home)
    assert done.status == 1, done.err
    (finding,) = done.lines
    assert (finding["culprit"], finding["nodes"]) == ("Neg", 1)
    assert Path(finding["path"], "repro.py").is_file()
    assert tensorsmith("status", out, "--json").lines[0]["tests"] == 400
    warnings = [line for line in done.err.splitlines() if line.startswith("warning")]
    assert len(warnings) == 2
    assert any("worker stranger" in line and "another build of mine" in line for line in warnings)
    assert any("worker first" in line and "has left" in line for line in warnings)


def test_work_goes_over_tls_and_only_to_workers_that_have_the_device(
    dask, tensorsmith, faulty, tmp_path
):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(
        tmp_path / "own.pem"
    )
    tls = ("--tls-ca-file", str(tmp_path / "ca.pem"), "--tls-cert", str(tmp_path / "own.pem"))
    dask.scheduler(*tls)
    dask.worker("plain")
    flags = ("fuzz", *SMALL, "--cluster", dask.address, "--tests=20", "--out", tmp_path / "c")
    assert dask.address.startswith("tls://")
    assert tensorsmith(*flags, "--backend=onnxruntime").is_refusal("cannot reach")
    assert tensorsmith(*flags, *tls, "--backend=onnxruntime").status == 0
    done = tensorsmith(*flags, *tls, "--backend=onnxruntime,device=cuda")
    assert done.status == 2 and "no worker can test onnxruntime,device=cuda" in done.err


def test_a_cluster_with_no_worker_is_not_clean(dask, tensorsmith, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "PATIENCE_S", 0.5)
    dask.scheduler()
    flags = ("--cluster", dask.address, "--time=1h", "--out", tmp_path / "c")
    assert tensorsmith("fuzz", "--backend=onnxruntime", *flags).is_refusal("no worker joined")
    assert not (tmp_path / "c").exists()


DYING = """
import os, time

class Answer:
    def __reduce__(self):
        os._exit(1)

def last_words(plan, workers):
    return Answer()

def silence(plan, workers):
    time.sleep(3600)

def greeting(plan, workers):
    return "hello"
"""


@pytest.fixture
def tasks(tmp_path, monkeypatch):
    (tmp_path / "dying.py").write_text(DYING)
    monkeypatch.syspath_prepend(tmp_path)
    return importlib.import_module("dying")


def executor_on(dask, warn=lambda _: None):
    plan = Plan((parse_spec("onnxruntime:all"),), GraphOptions(), seed=0)
    return cluster.Cluster(plan, dask.address, Tls(), warn)


def look_around_until(executor, condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)
        executor.look_around()


def test_a_worker_that_dies_holding_its_answer_blocks_no_other(dask, tasks):
    dask.scheduler()
    dask.worker("first")
    with executor_on(dask) as executor:
        (target,) = executor.prepare()
        lost = executor.submit(target, tasks.last_words)
        dask.worker("second")
        look_around_until(executor, lambda: lost.done() and executor.has_room(target))
        assert isinstance(lost.exception(), JobLost)
        assert executor.submit(target, tasks.greeting).result(60)[0] == "hello"


def test_a_scheduler_is_waited_for_but_not_for_ever(dask, tasks, monkeypatch):
    scheduler, warnings = dask.scheduler(), []
    dask.worker("first")
    with executor_on(dask, warnings.append) as executor:
        (target,) = executor.prepare()
        lost = executor.submit(target, tasks.silence)
        scheduler.kill()
        look_around_until(executor, lambda: warnings)
        assert isinstance(lost.exception(0), JobLost) and not executor.has_room(target)

        scheduler = dask.scheduler(port=dask.address.rpartition(":")[2])
        dask.worker("second")
        look_around_until(executor, lambda: executor.has_room(target))
        assert executor.submit(target, tasks.greeting).result(60)[0] == "hello"
        (warning,) = warnings
        assert "lost the scheduler" in warning

        scheduler.kill()
        monkeypatch.setattr(cluster, "PATIENCE_S", 0.5)
        with pytest.raises(BadInput, match="did not return"):
            look_around_until(executor, lambda: False)
