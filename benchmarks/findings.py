"""Whether findings are one for each bug, and their repros stand alone."""

import os
import subprocess
import sys
import sysconfig
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.command import run, usual_campaign
from benchmarks.figure import FAULTY, Figure, Figures, Setting

# -S leaves out the hooks of an editable install, and the blanks hide an ordinary one.
WITHOUT_US = """
import runpy, sys
sys.path.append({libraries!r})
sys.modules.update(tensorsmith=None)
sys.argv = sys.argv[1:]
runpy.run_path(sys.argv[0], run_name="__main__")
"""
FAILURES = ("wrong", "error", "crash", "hang")
BROKEN_SCRIPT = ("ImportError", "ModuleNotFoundError", "SyntaxError", "FileNotFoundError")


def merging(setting: Setting) -> Figures:
    """A campaign on a back end with twenty planted faults: wrong results, errors, crashes and a
    hang. Two pairs share an operator, and two faults have two symptoms each. A finding is matched
    to the fault that its case fails with alone."""
    from benchmarks.faulty.twenty_faults import FAULTS

    flags = (f"--tests={setting.scaled(2500)}", "--seed=0", "--timeout=2s", "--jobs=1")
    backend, out = FAULTY / "twenty_faults.py", setting.new_folder("merging")
    findings = run("fuzz", "--backend", backend, *flags, "--out", out)
    hits = sum(finding["count"] for finding in findings)
    yield Figure("findings for twenty faults", str(len(findings)), f"failing tests: {hits}")
    matches = Counter[str]()
    for fault in (fault.__name__ for fault in FAULTS):
        alone = run("check", out, f"--backend={backend},env.FAULTS={fault}", "--timeout=1s")
        matches[fault] = sum(test["verdict"] in FAILURES for test in alone)
    others = ", ".join(f"{fault}: {count}" for fault, count in matches.items() if count != 1)
    yield Figure("faults with just one finding", str([*matches.values()].count(1)), others)
    scripts = [Path(finding["path"], "repro.py") for finding in findings]
    faulty, mended = (sum(_exit_of(s, faults) == 1 for s in scripts) for faults in ("", "none"))
    yield Figure("their repros that exit 1", str(faulty), f"with the faults removed: {mended}")


def _exit_of(script: Path, faults: str) -> int:
    environment = os.environ | {"FAULTS": faults}
    return subprocess.run([sys.executable, script], capture_output=True, env=environment).returncode


def repros(setting: Setting) -> Figures:
    """Each `repro.py` of five minutes on ONNX Runtime, run where tensorsmith cannot be imported."""
    scripts = sorted(usual_campaign(setting).glob("findings/*/repro.py"))
    yield Figure(
        "repros that show their bug", f"{sum(map(shows_its_bug, scripts))} of {len(scripts)}"
    )


def shows_its_bug(script: Path) -> bool:
    code = WITHOUT_US.format(libraries=sysconfig.get_path("purelib"))
    with tempfile.TemporaryDirectory() as elsewhere:
        command = [sys.executable, "-I", "-S", "-c", code, str(script.resolve())]
        done = subprocess.run(command, capture_output=True, text=True, cwd=elsewhere)
    last_line = (done.stderr.strip() or done.stdout.strip()).rpartition("\n")[2]
    return done.returncode == 1 and not last_line.startswith(BROKEN_SCRIPT)
