"""Whether a repro, run by itself, fails as its finding says."""

import json
import re
import subprocess
import sys
import sysconfig
import tempfile
import tomllib
from pathlib import Path

from benchmarks.bugs import drawn, harvest
from benchmarks.figure import Figure, Figures, Setting
from tensorsmith.backends.spec import BUILT_IN

# -S leaves out the hooks of an editable install, and the blanks hide an ordinary one.
WITHOUT_US = """
import runpy, sys
sys.path.append({libraries!r})
sys.modules.update(tensorsmith=None)
sys.argv = sys.argv[1:]
runpy.run_path(sys.argv[0], run_name="__main__")
"""
WORDS_IN_COMMON = 0.7  # a repro's tensors have other names, and its checker other words
SIGNS = {"wrong": r"^AssertionError", "hang": r"no answer within|TimeoutExpired"}


def repros(setting: Setting) -> Figures:
    """The repros of the sample of `bugs` run where tensorsmith cannot be imported. One shows its
    bug if it exits 1 and fails as its finding does: by an assertion for a wrong result, with the
    words of an error, with no answer in time, or with a crash and no Python exception."""
    harvests = (harvest(setting, compiler) for compiler in setting.only or BUILT_IN)
    folders = drawn([cause for each in harvests for cause in each.causes], setting)
    missed = [folder.name for folder in folders if not shows_its_bug(folder / "repro.py")]
    result = f"{len(folders) - len(missed)} of {len(folders)}"
    yield Figure("repros that show their bug", result + f"; not {', '.join(missed)}" * bool(missed))


def run_alone(script: Path) -> subprocess.CompletedProcess[str]:
    code = WITHOUT_US.format(libraries=sysconfig.get_path("purelib"))
    with tempfile.TemporaryDirectory() as elsewhere:
        command = [sys.executable, "-I", "-S", "-c", code, str(script.resolve())]
        return subprocess.run(command, capture_output=True, text=True, cwd=elsewhere)


def shows_its_bug(script: Path) -> bool:
    """It lies in a finding's folder, or in a case of a suite."""
    done = run_alone(script)
    return done.returncode == 1 and fails_as(*_recorded(script.parent), done.stdout + done.stderr)


def fails_as(verdict: str, symptom: str, output: str) -> bool:
    if verdict == "crash":
        return "Traceback" not in output
    if verdict in SIGNS:
        return bool(re.search(SIGNS[verdict], output, re.MULTILINE))
    expected, seen = (set(re.findall(r"[A-Za-z]{3,}", text)) for text in (symptom, output))
    return bool(expected) and len(expected & seen) >= WORDS_IN_COMMON * len(expected)


def _recorded(folder: Path) -> tuple[str, str]:
    if (file := folder / "finding.json").exists():
        test = json.loads(file.read_bytes())
    else:
        test = tomllib.loads((folder / "expected.toml").read_text())["test"][0]
    return test["verdict"], test.get("symptom", "")
