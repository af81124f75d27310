"""Does every repro.py of a campaign exit 1 where tensorsmith cannot be imported?

python benchmarks/triage_repros.py CAMPAIGN
"""

import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

# -S leaves out the hooks of an editable install, and the blanks hide an ordinary one.
WITHOUT_US = """
import runpy, sys
sys.path.append({libraries!r})
sys.modules.update(dict.fromkeys(["tensorsmith", "graphgen", "backends", "oracles"]))
sys.argv = sys.argv[1:]
runpy.run_path(sys.argv[0], run_name="__main__")
"""
BROKEN_SCRIPT = ("ImportError", "ModuleNotFoundError", "SyntaxError", "FileNotFoundError")


def shows_the_bug(script):
    code = WITHOUT_US.format(libraries=sysconfig.get_path("purelib"))
    with tempfile.TemporaryDirectory() as elsewhere:
        command = [sys.executable, "-I", "-S", "-c", code, script.resolve()]
        done = subprocess.run(command, capture_output=True, text=True, cwd=elsewhere)
    last_line = (done.stderr.strip() or done.stdout.strip()).rpartition("\n")[2]
    shown = done.returncode == 1 and not last_line.startswith(BROKEN_SCRIPT)
    print(f"{script.parent.name} exits {done.returncode}: {last_line[:140]}", flush=True)
    return shown


def main():
    shown = [shows_the_bug(s) for s in sorted(Path(sys.argv[1]).glob("findings/*/repro.py"))]
    print(f"{sum(shown)} of {len(shown)} repros exit 1")


if __name__ == "__main__":
    main()
