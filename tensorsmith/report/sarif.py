"""A campaign's open findings in SARIF 2.1.0, for annotations on a pull request."""

import os
from glob import escape
from importlib import metadata
from pathlib import Path
from typing import Any
from urllib.parse import quote

from tensorsmith.campaign.store.reader import Campaign
from tensorsmith.finding import Finding
from tensorsmith.severity import Severity, severity_of

SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
MOST_RELATED = 10
RULES = {
    "wrong": "The compiled program gives a wrong result.",
    "error": "The compiler raises an error on a valid program.",
    "crash": "The compiler or the compiled program crashes.",
    "hang": "The compiler or the compiled program does not end.",
    "slow": "The compiled program has become slower.",
}


def sarif(campaign: Campaign) -> dict[str, Any]:
    findings = [finding for finding in campaign.read_causes() if finding.is_open]
    rules = [
        {"id": verdict, "shortDescription": {"text": RULES.get(verdict, verdict)}}
        for verdict in sorted({finding.verdict for finding in findings})
    ]
    driver = {"name": "tensorsmith", "version": metadata.version("tensorsmith"), "rules": rules}
    results = [_result(finding, campaign.path_of(finding) / "repro.py") for finding in findings]
    run = {"tool": {"driver": driver}, "results": results}
    return {"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}


def _result(finding: Finding, repro: Path) -> dict[str, Any]:
    """It stands on the first changed line that it runs, its first suspect, or else its repro."""
    changed = [(file, int(line)) for file, _, line in (x.rpartition(":") for x in finding.changed)]
    suspects = [(each.file, each.line or 1) for each in finding.suspects if each.file]
    # A suspect among the changed lines comes first.
    places = sorted(changed, key=lambda place: place not in suspects) or suspects
    first, *others = [
        _location(_in_the_checkout(file), line) for file, line in places[: 1 + MOST_RELATED]
    ] or [_location(os.path.relpath(repro), 1)]
    passes = f" The baseline, {finding.passes_on}, passes." * bool(finding.passes_on)
    owner = f" The fault is in {finding.owner}." * bool(finding.owner)
    variants = "".join(f" It also shows as {variant.title}." for variant in finding.variants)
    remarks = f"{passes}{owner}{variants} Repro: {os.path.relpath(repro)}"
    text = f"{finding.title}: {finding.symptom}.{remarks}"
    return {
        "ruleId": finding.verdict,
        "level": "warning" if severity_of(finding)[0] is Severity.LOW else "error",
        "message": {"text": _as_plain_text(text)},
        "locations": [first],
        "relatedLocations": others,
        "partialFingerprints": {"tensorsmith/id": finding.id},
    }


def _as_plain_text(text: str) -> str:
    """In a message, brackets make a link and braces a placeholder."""
    escapes = {"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}"}
    return text.translate(str.maketrans(escapes))


def _location(path: str, line: int) -> dict[str, Any]:
    place = {"artifactLocation": {"uri": quote(path)}, "region": {"startLine": line}}
    return {"physicalLocation": place}


def _in_the_checkout(file: str) -> str:
    """From the working folder, where a package may be one level down, as in `python/tvm`."""
    inner = [] if Path(file).is_file() else sorted(Path().glob(f"*/{escape(file)}"))
    return str(inner[0]) if inner else file
