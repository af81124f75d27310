"""Waits for ever on a child process."""

import subprocess

import planted

KEYS = planted.KEYS


def lower(model):
    subprocess.run(["sleep", "3600"], check=False)


prepare = planted.backend(lower)
