"""docker/compose.yaml on its internal network, while its workers and its scheduler come and go."""

import json
import os
import re
import shutil
import subprocess
import time
from contextlib import contextmanager

import pytest

from tests.docker.engine import (
    PATIENCE_S,
    ROOT,
    call,
    docker,
    inspect,
    json_lines,
    logs,
    unique_name,
    wait_until,
)

pytestmark = [pytest.mark.docker, pytest.mark.timeout(1800)]

OPERATORS = "Neg,Abs,Relu,Floor,Ceil,Sign,Tanh,Sin,Cos,Atan,Erf,Sigmoid"  # one for each bug
SMALL = f"--ops={OPERATORS} --dtypes=float32 --nodes=1 --seed=1"


class Project:
    def __init__(self, program, override, **variables):
        self.name = unique_name()
        files = ["--file=docker/compose.yaml", f"--file={override}"]
        self.command = [*program, "--project-name", self.name, *files]
        self.variables = {"IMAGE": self.name, **variables}

    def __call__(self, *words, status=0):
        return call(*self.command, *words, status=status, **self.variables)

    def containers(self, service):
        return self("ps", "--quiet", service).stdout.split()

    def scale(self, workers):
        self("up", "--detach", f"--scale=worker={workers}", "worker")


def start(worker):
    """Waits until it has joined the scheduler."""
    before = logs(worker).count("Registered to")
    docker("start", worker)
    wait_until(lambda: logs(worker).count("Registered to") > before, worker)


class Campaign:
    """It runs on a back end that gains a bug each time that `goes_on` is called."""

    def __init__(self, project, backends):
        self.project, self.container = project, f"{project.name}-run"
        self.faults, self.found = backends / "faults.txt", {}
        self.faults.write_text("")
        self.faults.chmod(0o644)
        self.process = subprocess.Popen(
            [*project.command, "run", "--name", self.container, "campaign"],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            cwd=ROOT,
            env=os.environ | project.variables,
        )

    def add_a_bug(self):
        operator = OPERATORS.split(",")[len(self.faults.read_text().split())]
        with self.faults.open("a") as faults:
            print(operator, file=faults)

    def goes_on(self):
        """A bug that is new now is found, and so is each earlier one, under the same id."""
        self.add_a_bug()
        planted, before = set(self.faults.read_text().split()), self.found
        self.wait_until(lambda: len(self.folders()) >= len(planted))  # which is cheaper to ask
        self.found = self.wait_until(lambda: (now := self.findings()).keys() >= planted and now)
        assert self.found.keys() == planted and self.found.items() >= before.items()

    def folders(self):
        return docker("exec", self.container, "ls", "campaign/findings", status=None).stdout.split()

    def findings(self):
        words = ("exec", self.container, "tensorsmith", "findings", "campaign", "--json")
        return {each["culprit"]: each["id"] for each in json_lines(docker(*words, status=None))}

    def wait_until(self, condition):
        return wait_until(condition, self.container)

    @contextmanager
    def saying(self, words):
        """Waits until the campaign has said that once more."""
        before = logs(self.container).count(words)
        yield
        self.wait_until(lambda: logs(self.container).count(words) > before)


@pytest.fixture(scope="module")
def compose(engine):
    """Compose 2 or later, as Docker's plugin or by itself."""
    for program in (["docker", "compose"], ["docker-compose"]):
        if shutil.which(program[0]):
            done = call(*program, "version", "--short", status=None)
            if not done.returncode and not done.stdout.startswith("1."):
                return program
    pytest.skip("Docker Compose 2 or later is not installed")


@pytest.fixture(scope="module")
def project(compose, base, image, backends, tmp_path_factory):
    """Its build reuses the layers of `image`, if Compose and `docker build` have one builder."""
    override = tmp_path_factory.mktemp("compose") / "override.yaml"
    mounted = {"volumes": [f"{backends}:/backends:ro"]}
    override.write_text(json.dumps({"services": {"worker": mounted, "campaign": mounted}}))
    project = Project(compose, override, BASE=base, COMPILERS="onnxruntime", WORKERS="2")
    project("build")
    yield project
    project("down", "--volumes", "--remove-orphans", "--timeout=0")
    docker("rmi", project.name)


@pytest.fixture(scope="module")
def campaign(project, backends):
    project.variables |= {"TIME": "1h", "FLAGS": f"--backend=/backends/worsening.py {SMALL}"}
    campaign = Campaign(project, backends)
    try:
        while docker("exec", campaign.container, "true", status=None).returncode:
            assert campaign.process.poll() is None
            time.sleep(1)
        campaign.wait_until(lambda: "fuzzing with seed" in logs(campaign.container))
        campaign.goes_on()
        yield campaign
    finally:
        docker("rm", "--force", campaign.container, status=None)
        campaign.process.kill()
        campaign.process.wait()


def test_a_campaign_that_finds_nothing_exits_0_and_follows_the_images_compilers(project):
    project.variables |= {"TIME": "1h", "FLAGS": f"{SMALL} --tests=20 --out=clean"}
    done = project("run", "--rm", "campaign")
    assert re.findall(r"fuzzing (\S+) \S+, imported", done.stderr) == ["onnxruntime"]
    assert "20 tests" in done.stdout and len(project.containers("worker")) == 2


def test_the_network_is_internal_and_no_port_is_published(project, campaign):
    for container in [*project.containers("scheduler"), *project.containers("worker")]:
        settings = inspect(container)["NetworkSettings"]
        (network,) = settings["Networks"]
        assert inspect(network)["Internal"] and not any((settings["Ports"] or {}).values())


def test_a_worker_is_killed(project, campaign):
    killed, _ = project.containers("worker")
    campaign.add_a_bug()
    with campaign.saying("has left"):
        docker("kill", killed)
    campaign.goes_on()
    start(killed)


def test_a_worker_that_is_added_takes_over_from_those_that_exit_cleanly(project, campaign):
    old = project.containers("worker")
    project.scale(3)
    campaign.add_a_bug()
    with campaign.saying("has left"):
        docker("stop", "--time=60", *old)
    assert [inspect(worker)["State"]["ExitCode"] for worker in old] == [0, 0]
    campaign.goes_on()
    docker("rm", *old)
    project.scale(2)


def test_a_worker_is_cut_off_and_rejoins(project, campaign):
    (cut_off, other), network = project.containers("worker"), f"{project.name}_cluster"
    docker("stop", other)
    campaign.goes_on()  # so it is at work when it is cut off
    address = inspect(cut_off)["NetworkSettings"]["Networks"][network]["IPAddress"]
    start(other)
    with campaign.saying(f"worker tcp://{address}:"):
        docker("network", "disconnect", network, cut_off)
        campaign.goes_on()

    docker("network", "connect", network, cut_off)
    docker("stop", other)
    campaign.goes_on()
    start(other)


@pytest.mark.parametrize("how", ["restart", "crash"])
def test_the_scheduler_restarts(project, campaign, how):
    (scheduler,) = project.containers("scheduler")
    campaign.add_a_bug()
    with campaign.saying("has returned"):
        if how == "restart":
            project("restart", "--no-deps", "scheduler")
        else:  # Docker would take `docker kill` for a wish that it stay down
            kill = "import psutil; psutil.Process(1).children()[0].kill()"
            docker("exec", scheduler, "python", "-c", kill, status=None)
    campaign.goes_on()


def test_a_stopped_campaign_exits_1_and_its_findings_outlast_the_cluster(project, campaign):
    docker("stop", "--time=30", campaign.container)
    assert campaign.process.wait(PATIENCE_S) == 1
    assert not re.search("tensorsmith itself|Traceback", logs(campaign.container))
    docker("rm", campaign.container)
    project("down")
    words = ("run", "--rm", "--no-deps", "campaign", "tensorsmith")
    kept = json_lines(project(*words, "findings", "campaign", "--json", status=None))
    assert {each["culprit"]: each["id"] for each in kept} == campaign.found
    assert project(*words, "check", "campaign", status=1).stdout.count("wrong") >= len(kept)
