"""Whether findings are one for each bug."""

import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

from benchmarks.command import run
from benchmarks.figure import FAULTY, Figure, Figures, Setting

FAILURES = ("wrong", "error", "crash", "hang")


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
