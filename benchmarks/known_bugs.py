"""Is every sure bug a finding under `check`, given its level and passes?

python benchmarks/known_bugs.py CASES [COMPILER...]

CASES holds a folder for each compiler, and each case there has a `case.json`. Only the model and
its inputs reach tensorsmith; on torch, not even whether the case needs `dynamic=true`.
"""

import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

FINDINGS = ("wrong", "error", "crash", "hang")


def spec_of(label):
    passes = [step if isinstance(step, str) else step[0] for step in label.get("passes", [])]
    return f"{label['backend']}:{label['level']}" + f",passes={'+'.join(passes)}" * bool(passes)


def check(spec, cases):
    command = [sys.executable, "-m", "tensorsmith", "check", *cases, "--backend", spec, "--json"]
    lines = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL).stdout
    return [json.loads(line) for line in lines.splitlines()]


def main():
    root = Path(sys.argv[1])
    for compiler in sys.argv[2:] or sorted(path.name for path in root.iterdir() if path.is_dir()):
        by_spec = defaultdict(list)
        for path in sorted(root.glob(f"{compiler}/*/case.json")):
            if (label := json.loads(path.read_text()))["certainty"] == "spec":
                by_spec[spec_of(label)].append(path.parent)
        tests = [test for spec, cases in by_spec.items() for test in check(spec, cases)]
        for test in tests:
            print(f"{test['verdict']:<12}{Path(test['case']).name:<50}{test['replay']}")
        found = sum(test["verdict"] in FINDINGS for test in tests)
        print(f"{compiler}: {found} of {sum(map(len, by_spec.values()))}\n", flush=True)


if __name__ == "__main__":
    main()
