"""What a finding's folder holds: the case, the original graph, `repro.py` and `issue.md`."""

import json
import re
from dataclasses import asdict
from pathlib import Path

from tensorsmith import machine
from tensorsmith.execute.trial import Result, Trial
from tensorsmith.finding import DESCRIPTION, FORMAT, Finding, Mark
from tensorsmith.formats.onnx.expectation import expectations
from tensorsmith.formats.onnx.repro import repro_files
from tensorsmith.graphgen.disk import Files
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.files.writing import case_files
from tensorsmith.oracles.numeric.oracle import Oracle
from tensorsmith.oracles.verdict import Kind
from tensorsmith.triage.repro.rendering import comment, render
from tensorsmith.wording import builds_in_words

LOG_LINES = 30
HEADLINES = {
    Kind.ERROR: "fails with an internal error",
    Kind.CRASH: "crashes",
    Kind.HANG: "does not finish",
    Kind.SLOW: "is slow",
    Kind.UNDECIDED: "may be at fault",
    Kind.SPECIAL: "differs from the reference on a NaN, an overflow or a signed zero",
}
EXPECTATIONS = ("The results that ONNX specifies.", "No such slowdown.")
CAUTIONS = {
    Mark.FLAKY: "It did not recur in a fresh process, so the script may not show it.",
    Mark.UNREDUCED: "The graph is not minimal.",
    Mark.REFERENCE_SUSPECT: (
        "Every compiler that was asked agrees against the reference. "
        "Check the specification before filing."
    ),
    Mark.TRANSLATION_SUSPECT: (
        "Eager execution differs from ONNX too, so this is probably a fault of the translation "
        "and not of the compiler."
    ),
}


def finding_files(finding: Finding, result: Result, trial: Trial, original: Case) -> Files:
    wanted = expectations(trial, result)
    files = case_files(result.case, [[output.expected for output in outputs] for outputs in wanted])
    compiled = result.case
    if result.rewrite:
        compiled = next(v.case for v, _ in trial.equivalents() if v.name == result.rewrite)
        files |= _inside("equivalent", case_files(compiled))
    files |= repro_files(finding, result, compiled, wanted, trial.workers)
    model = f"an invalid model ({comment(result.flaw)})" if result.flaw else "a valid model"
    level = f" at level {result.spec.level}" if result.spec.level else ""
    happens = HEADLINES.get(result.verdict.kind, "gives a wrong result")
    build = trial.workers.describe(result.spec)
    issue = _issue(
        finding,
        files,
        headline=f"On {model}, {comment(finding.compiler)}{level} {happens}:",
        expectation="An error." if result.flaw else EXPECTATIONS[bool(result.race)],
        detail="\n".join(result.outcome.detail.strip().splitlines()[-LOG_LINES:]),
        provider=result.spec.get("provider")
        or ("Default CPU" if result.spec.gpu is None else "CUDA"),
        versions={finding.compiler: build.version} | dict.fromkeys(build.devices[1:], ""),
    )
    return files | issue | _provenance(finding, original)


def command_finding_files(
    finding: Finding, arguments: list[str], case: Case, original: Case
) -> Files:
    oracle = Oracle(case)
    files = case_files(case, oracle.expected if oracle.has_reference else ())
    script = render(
        "command.py", finding=finding, arguments=arguments, working_folder=str(Path.cwd())
    )
    files["repro.py"] = script.encode()
    issue = _issue(finding, files, {}, headline="On the model in this folder:", detail="")
    return files | issue | _provenance(finding, original)


def _issue(
    finding: Finding, files: Files, versions: dict[str, str], **values: str
) -> dict[str, bytes]:
    script = files["repro.py"].decode()
    text = render(
        "issue.md",
        finding=finding,
        title=re.sub(r"([\\`*<>\[\]])", r"\\\1", comment(f"{finding.title} ({finding.verdict})")),
        cautions=[words for mark, words in CAUTIONS.items() if mark in finding.marks],
        repro=script,
        builds_in_words=builds_in_words,
        attachments="Path(__file__)" in script,
        versions=versions | machine.versions(),
        platform=machine.platform_name(),
        processor=machine.processor(),
        **values,
    )
    return {"issue.md": text.encode(errors="replace")}


def _provenance(finding: Finding, original: Case) -> dict[str, bytes]:
    changing = ("count", "state")  # the campaign's database has these
    fields = {name: value for name, value in asdict(finding).items() if name not in changing}
    description = json.dumps({"format": FORMAT, **fields}, indent=2) + "\n"
    return {DESCRIPTION: description.encode(), **_inside("original", case_files(original))}


def _inside(folder: str, files: Files) -> dict[str, bytes]:
    return {f"{folder}/{name}": data for name, data in files.items()}
