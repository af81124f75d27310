"""A compiler's released versions, each installed into the cache when it is first needed."""

import fcntl
import re
import shutil
import subprocess
import sys
from pathlib import Path

from tensorsmith.backends.build import version_numbers
from tensorsmith.backends.cache import cache_folder
from tensorsmith.backends.compiler import Releases
from tensorsmith.graphgen.errors import BadInput

PIP = (sys.executable, "-m", "pip", "--disable-pip-version-check")
ONLY_WHEELS = "--only-binary=:all:"
COMPLETE = "complete"


def released_versions(releases: Releases) -> list[str]:
    """From old to new: those that pip's index has a wheel of, and that we can drive."""
    listing = _run(*PIP, "index", "versions", ONLY_WHEELS, releases.package)
    if not (line := re.search(r"^Available versions: (.+)", listing, re.MULTILINE)):
        raise BadInput(f"pip lists no release of {releases.package}")
    return [
        text for text in reversed(line[1].split(", ")) if version_numbers(text) >= releases.oldest
    ]


def installed(releases: Releases, version: str) -> Path:
    """The interpreter of an environment that has this release."""
    folder = cache_folder().absolute() / "releases" / f"{releases.package}-{version}"
    folder.parent.mkdir(parents=True, exist_ok=True)
    python = folder / "bin" / "python"
    with Path(f"{folder}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not ((folder / COMPLETE).exists() and python.exists()):
            shutil.rmtree(folder, ignore_errors=True)
            _run(sys.executable, "-m", "venv", "--without-pip", str(folder))
            wanted = [f"{releases.package}=={{}}", "numpy", *releases.needs]
            first_without, need = releases.older_need
            wanted += [need] * (version_numbers(version) < first_without)
            wanted = [text.format(version) for text in wanted]
            _run(*PIP, "--python", str(python), "install", "--no-compile", ONLY_WHEELS, *wanted)
            (folder / COMPLETE).touch()
    return python


def _run(*command: str) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        words = done.stderr.strip().rpartition("\n")[2]
        raise BadInput(f"`{' '.join(command[2:])}` failed: {words}")
    return done.stdout
