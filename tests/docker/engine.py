"""Running Docker's commands, and waiting for what they bring about."""

import json
import os
import subprocess
import time
import uuid
from pathlib import Path

ROOT = Path(__file__).parents[2]
PATIENCE_S = 240


def unique_name():
    return f"tensorsmith-test-{uuid.uuid4().hex[:12]}"


def call(*words, status=0, **environment):
    """Any exit status will do if `status` is None."""
    words = list(map(str, words))
    done = subprocess.run(
        words,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        cwd=ROOT,
        env=os.environ | environment,
    )
    assert status in (None, done.returncode), f"{words}\n{done.stdout[-4000:]}\n{done.stderr}"
    return done


def docker(*words, **how):
    return call("docker", *words, **how)


def json_lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def logs(container):
    done = docker("logs", container)
    return done.stdout + done.stderr


def inspect(container):
    return json.loads(docker("inspect", container).stdout)[0]


def wait_until(condition, container):
    """Gives the condition's value. Fails with the container's log as soon as that has exited."""
    deadline = time.monotonic() + PATIENCE_S
    while not (value := condition()):
        is_running = inspect(container)["State"]["Running"]
        assert is_running and time.monotonic() < deadline, logs(container)
        time.sleep(1)
    return value
