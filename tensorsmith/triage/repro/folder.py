"""What a finding's folder holds: the case, the original graph, `repro.py` and `issue.md`."""

import json
import math
import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, ClassVar
from urllib.parse import urlencode
from zlib import crc32

from tensorsmith import machine
from tensorsmith.backends.compiler import compiler_of
from tensorsmith.backends.outcome import Outcome, Status
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.execute.format import format_of
from tensorsmith.execute.symptom import gist, symptom_in_words
from tensorsmith.execute.test import Result
from tensorsmith.execute.trial import Trial
from tensorsmith.finding import DESCRIPTION, FORMAT, Finding, Mark
from tensorsmith.graphgen.disk import Files, read_text
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.program import Program
from tensorsmith.oracles.verdict import Kind
from tensorsmith.triage.dedup.ids import SOURCE_LINE
from tensorsmith.triage.repro.rendering import as_text, comment, render
from tensorsmith.wording import builds_in_words, changed_in_words, place_in_words

DRAFT = "issue.md"
EDITABLE = (DRAFT, "repro.py")
LOG_LINES = 30
SHOWN_SUSPECTS = 3
MARKER_WORDS = 6
HEADLINES = {
    Kind.ERROR: "fails with an internal error",
    Kind.CRASH: "crashes",
    Kind.HANG: "does not finish",
    Kind.SLOW: "is slow",
    Kind.UNDECIDED: "may be at fault",
    Kind.SPECIAL: "differs from the reference on a NaN, an overflow or a signed zero",
}
CAUTIONS = {
    Mark.FLAKY: "It did not recur in a fresh process, so the script may not show it.",
    Mark.AWAITS_GPU: (
        "It awaits a GPU: it was seen only in a simulation of one. "
        "Run the script on a machine with CUDA before filing."
    ),
    Mark.GPU_ONLY: "The same build gets it right on the CPU.",
    Mark.CPU_TOO: "The same build fails on the CPU too.",
    Mark.DISPUTED: (
        "The specification does not rule this result out, though other compilers have mended it."
    ),
    Mark.UNREDUCED: "The graph is not minimal.",
    Mark.OWN_FAULT: (
        "tensorsmith itself failed while it examined this bug, so the title, the culprit or the "
        "script may be off. Check them before filing."
    ),
    Mark.REFERENCE_SUSPECT: (
        "Every compiler that was asked agrees against the reference. "
        "Check the specification before filing."
    ),
    Mark.TRANSLATION_SUSPECT: (
        "Eager execution differs from the reference too, so this is probably a fault of the "
        "translation and not of the compiler."
    ),
}


class Repro(ABC):
    """Writes the part of a finding's folder that depends on its format."""

    source_file: ClassVar[str] = ""  # in that folder, if the program is source code

    @abstractmethod
    def files(self, finding: Finding, result: Result, trial: Trial) -> Files:
        """The reduced program as a CASE, `repro.py`, and whatever that reads."""

    def remarks(self, result: Result, trial: Trial) -> str:
        """Markdown that follows the symptom in the draft report."""
        return ""

    def text_files(self, program: Any) -> Files:
        """Its folder in a suite, as text wherever that says the same."""
        return program.files()

    def files_with_outputs(self, program: Any) -> Files:
        """Its folder, with the right outputs if no worker is needed to know them."""
        return program.files()

    def drawings(self, folder: Path, wrong_output: str) -> list[object]:
        """The program in a finding's folder, laid out for the report, then what it became."""
        return []


def repro_for(program: Program) -> Repro:
    return format_of(program).repro()


def finding_files(
    finding: Finding, result: Result, trial: Trial, original: Program, native: Result | None = None
) -> Files:
    """`native` is the same failure in the compiler's own language, which makes a better repro."""
    repro, shown = repro_for(result.program), finding
    files = {
        **repro.files(finding, result, trial),
        **compiler_of(result.spec).repro_files(result.spec),
        **result.outcome.files,
    }
    if native:
        result, trial = native, trial.of(native.program)
        repro = repro_for(native.program)
        shown = replace(finding, symptom=symptom_in_words(native))
        files["repro.py"] = repro.files(shown, native, trial)["repro.py"]
    level = f" at level {result.spec.level}" if result.spec.level else ""
    happens = HEADLINES.get(result.verdict.kind, "gives a wrong result")
    build = trial.workers.describe(result.spec)
    issue = _issue(
        partial(render, "issue.md", compiler_of(result.spec).templates, spec=result.spec),
        shown,
        files,
        search=_search_link(finding, compiler_of(result.spec).tracker),
        headline=comment(f"On {result.check.subject()}, {finding.compiler}{level}")
        + f" {happens}:",
        expectation=result.check.expectation,
        remarks=repro.remarks(result, trial),
        detail="\n".join(result.outcome.detail.strip().splitlines()[-LOG_LINES:]),
        versions={finding.compiler: build.version} | dict.fromkeys(build.devices[1:], ""),
    )
    return files | issue | _provenance(finding, original, files | issue)


def command_finding_files(
    finding: Finding, arguments: list[str], program: Program, original: Program
) -> Files:
    script = render(
        "command.py", finding=finding, arguments=arguments, working_folder=str(Path.cwd())
    )
    files = {**repro_for(program).files_with_outputs(program), "repro.py": script.encode()}
    form = partial(render, "draft.md")
    issue = _issue(
        form, finding, files, {}, headline="On the model in this folder:", detail="", search=""
    )
    return files | issue | _provenance(finding, original, files | issue)


def _search_link(finding: Finding, repository: str) -> str:
    """The project's issues that name the culprit."""
    culprit = compiler_of(finding.spec).pass_family(finding.culprit.rpartition(": ")[2])
    query = urlencode({"q": culprit})
    return f"https://github.com/{repository}/issues?{query}" if repository else ""


def is_about_its_outputs(outcome: Outcome) -> bool:
    """Whether the call returned, and our driver then raised an error over what it was given."""
    frames = re.findall(r'File "(.*)", line \d+.*\n +(.*)', outcome.detail)
    if not (outcome.status is Status.ERROR and outcome.stage == "run" and frames):
        return False
    file, code = frames[-1]
    return code.startswith("raise ") and "backends" in Path(file).parts and not outcome.frames


def marker_of(result: Result, of_a_wrong_result: str) -> str | None:
    """Words of the exception by which a repro knows its bug.

    Empty if no exception is the bug, and None if any may be.
    """
    outcome = result.outcome
    if outcome.status is Status.RAN:
        return of_a_wrong_result
    if outcome.status is not Status.ERROR:
        return None if "memory" in outcome.message or result.check.earlier_programs() else ""
    if is_about_its_outputs(outcome) or outcome.files:  # the words are ours
        return None
    kind, _, words = gist(outcome.message).partition(": ")
    words = SOURCE_LINE.split(words.partition("; caused by ")[0])[-1]  # past its wrappers' words
    names = {name for name in result.program.names if name}
    plain = " ".join("#" if word in names else word for word in words.split(" "))
    phrases = (phrase.strip() for phrase in re.findall(r"(?<!\w)[A-Za-z ]{6,}(?!\w)", plain))
    found = max((phrase for phrase in phrases if phrase in outcome.detail), key=len, default="")
    return " ".join(found.split(" ")[:MARKER_WORDS]) or (kind if kind.isidentifier() else None)


def is_wrapped(outcome: Outcome, marker: str | None) -> bool:
    """Whether the marker is only in an exception that caused the last one."""
    causes, _, last = outcome.detail.rpartition("Traceback (most recent call last)")
    return bool(marker and marker in causes and marker not in last)


def limits_to_watch(result: Result, workers: Workers) -> dict[str, int] | None:
    """The seconds and bytes that a repro allows its child process, if the bug needs one."""
    is_fatal = result.outcome.status in (Status.CRASH, Status.HANG)
    if not is_fatal and result.check.needs_a_valid_program:
        return None
    compiler = compiler_of(result.spec)
    seconds = (workers.timeout or compiler.timeout_s) + compiler.start_up_s
    ran_out = "memory limit" in result.outcome.message
    return {"seconds": math.ceil(seconds), "memory": workers.memory if ran_out else 0}


def _issue(
    form: Callable[..., str],
    finding: Finding,
    files: Files,
    versions: dict[str, str],
    **values: str,
) -> dict[str, bytes]:
    script = files["repro.py"].decode()
    text = form(
        finding=finding,
        title=as_text(f"{finding.title} ({finding.verdict})"),
        cautions=[words for mark, words in CAUTIONS.items() if mark in finding.marks],
        repro=script,
        suspects=[each for each in finding.suspects if each.file][:SHOWN_SUSPECTS],
        place_in_words=place_in_words,
        builds_in_words=builds_in_words,
        changed_in_words=changed_in_words,
        attachments="Path(__file__)" in script,
        versions=versions | machine.versions(),
        platform=machine.platform_name(),
        system=machine.system(),
        processor=machine.processor(),
        **values,
    )
    return {"issue.md": text.encode(errors="replace")}


def _provenance(finding: Finding, original: Program, files: Files) -> dict[str, bytes]:
    changing = ("count", "state", "note")  # the campaign's database has these
    fields = {name: value for name, value in finding.to_json().items() if name not in changing}
    checksums = {name: crc32(files[name]) for name in EDITABLE}
    description = json.dumps({"format": FORMAT, **fields, "checksums": checksums}, indent=2) + "\n"
    return {DESCRIPTION: description.encode(), **inside("original", original.files())}


def edited_in(folder: Path) -> list[str]:
    """Those of its draft and its script that are not known to be as we wrote them."""
    checksums = {}
    with suppress(BadInput, ValueError, TypeError, KeyError):
        checksums = dict(json.loads(read_text(folder / DESCRIPTION))["checksums"])
    present = (name for name in EDITABLE if (folder / name).is_file())
    return [name for name in present if crc32((folder / name).read_bytes()) != checksums.get(name)]


def inside(folder: str, files: Files) -> dict[str, bytes]:
    return {f"{folder}/{name}": data for name, data in files.items()}
