"""How many known bugs did these campaigns find by themselves?

    python -m benchmarks.rediscovery CASES CAMPAIGN...

CASES is as for triage_reduction.py; only those of certainty `spec` count. Each is triaged, and a
finding matches it if it has the same id, or else the same culprit and verdict and all its
operators. One finding may match several cases, so the count of findings is printed too.
"""

import argparse
import json
from pathlib import Path

from backends.pool import Workers
from benchmarks.triage_reduction import spec_of
from graphgen.files.reading import read_case
from tensorsmith.campaign.folder import Campaign
from tensorsmith.finding import Finding
from tensorsmith.triage.lab import Budget, Lab
from tensorsmith.triage.pipeline import triage
from tensorsmith.triage.signature import particular
from tensorsmith.trials.trial import Trial


def known_bugs(cases: Path, compilers: set[str]) -> dict[str, Finding | None]:
    known = {}
    with Workers() as workers:
        for path in sorted(cases.rglob("case.json")):
            label = json.loads(path.read_text())
            if label.get("certainty") == "spec" and label["backend"] in compilers:
                result = Trial(read_case(path.parent), workers).search(spec_of(label))
                lab = Lab(workers, (), Budget(60))
                finding = triage(result, lab, ()).finding if result.is_hit else None
                known[f"{label['backend']}/{path.parent.name}"] = finding
    return known


def matches(found: Finding, known: Finding) -> bool:
    ours, its = ({*particular([op for op, _ in f.pattern])} for f in (found, known))
    alike = all(
        getattr(found, key) == getattr(known, key) for key in ("compiler", "culprit", "verdict")
    )
    return found.id == known.id or (alike and its <= ours)


def report(known: dict[str, Finding | None], findings: list[Finding]) -> None:
    for compiler in sorted({name.partition("/")[0] for name in known}):
        own = {name: bug for name, bug in known.items() if name.startswith(f"{compiler}/")}
        hits = {name: [f for f in findings if bug and matches(f, bug)] for name, bug in own.items()}
        for name, found in hits.items():
            print(f"  {name}: {' '.join(f.id for f in found) or 'not found'}")
        distinct = len({found[0].id for found in hits.values() if found})
        print(f"{compiler}: {sum(map(bool, hits.values()))} of {len(own)}, by {distinct} findings")


def findings_of(folders: list[Path]) -> list[Finding]:
    findings = []
    for folder in folders:
        with Campaign(folder) as campaign:
            findings += [finding for finding in campaign.read_findings() if not finding.is_apart]
    return findings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("campaigns", type=Path, nargs="+")
    arguments = parser.parse_args()
    findings = findings_of(arguments.campaigns)
    report(known_bugs(arguments.cases, {finding.compiler for finding in findings}), findings)


if __name__ == "__main__":
    main()
