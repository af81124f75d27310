"""How many findings does a campaign report for ten planted faults?

python benchmarks/triage_merging.py [--tests 450] [--seed 0]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

BACKEND = Path(__file__).with_name("triage_faults.py")


def repro_status(finding, **environment):
    command = [sys.executable, Path(finding["path"], "repro.py")]
    return subprocess.run(command, capture_output=True, env=os.environ | environment).returncode


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tests", default="450")
    parser.add_argument("--seed", default="0")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as out:
        fuzz = [sys.executable, "-m", "tensorsmith", "fuzz", "--backend", BACKEND, "--out", out]
        fuzz += ["--tests", arguments.tests, "--seed", arguments.seed]
        fuzz += ["--timeout", "2s", "--jobs", "1", "--json"]
        lines = subprocess.run(fuzz, stdout=subprocess.PIPE, text=True).stdout.splitlines()
        findings = [json.loads(line) for line in lines]
        for finding in findings:
            print("{verdict:6} {title:40} hit {count} times".format(**finding))
        shown = sum(repro_status(finding) == 1 for finding in findings)
        gone = sum(repro_status(finding, FAULTS="none") == 0 for finding in findings)
    print(f"{len(findings)} findings for 10 faults")
    print(f"repro.py exits 1 for {shown} of them, and 0 for {gone} once the faults are removed")


if __name__ == "__main__":
    main()
