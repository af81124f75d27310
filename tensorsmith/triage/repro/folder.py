"""What a finding's folder holds: the case, the original graph, `repro.py` and `issue.md`."""

import json
import math
import re
from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar
from zlib import crc32

from tensorsmith.backends.compiler import compiler_of
from tensorsmith.backends.outcome import Outcome, Status
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.spec import read_spec
from tensorsmith.execute.format import format_of
from tensorsmith.execute.symptom import gist, symptom_in_words
from tensorsmith.execute.test import Result
from tensorsmith.execute.trial import Trial
from tensorsmith.finding import DESCRIPTION, FORMAT, Finding
from tensorsmith.graphgen.disk import Files, read_text
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.program import Program
from tensorsmith.triage.blame import shown_alone, suspect_operator
from tensorsmith.triage.dedup.ids import SOURCE_LINE
from tensorsmith.triage.repro.draft import IssueDraft, common_values
from tensorsmith.triage.repro.rendering import render

DRAFT = "issue.md"
EDITABLE = (DRAFT, "repro.py")
MARKER_WORDS = 6


class Repro(ABC):
    """Writes the part of a finding's folder that depends on its format."""

    source_file: ClassVar[str] = ""  # in that folder, if the program is source code

    @abstractmethod
    def files(self, finding: Finding, result: Result, trial: Trial) -> Files:
        """The reduced program as a CASE, `repro.py`, and whatever that reads."""

    def draft_values(self, result: Result, trial: Trial) -> dict[str, Any]:
        """Its part of a draft. `authority` says what is right, and `remarks` follow the symptom."""
        return {"authority": "the specification"}

    def attachments(self, program: Any, script: str, files: Files) -> list[str]:
        """The files and folders that a script reads from beside itself."""
        read = re.findall(r"""(?:with_name\(["']|import )([\w.]+)""", script)
        return sorted(_entries(files).intersection(read))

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
    own = draft = IssueDraft(finding, result, trial)
    if native:  # what was learned of the original is in another language's terms
        shown = replace(finding, symptom=symptom_in_words(native), others={}, trigger="", family=())
        draft = IssueDraft(shown, native, trial.of(native.program))
    elif alone := _on_its_owner(finding, result, trial):
        caller = f"{finding.compiler} {trial.workers.describe(result.spec).version}"
        draft = IssueDraft(_as_its_owners(finding, alone), alone, trial, found_through=caller)
    files = {
        **repro_for(result.program).files(own.publishable, result, trial),
        **compiler_of(result.spec).repro_files(result.spec),
        **result.outcome.files,
    }
    repro = repro_for(draft.result.program)
    if draft is not own:
        its = repro.files(draft.publishable, draft.result, draft.trial)
        files |= {name: its[name] for name in ("repro.py", "arrays.npz") if name in its}
    if not finding.is_apart:
        script = files["repro.py"].decode()
        attachments = repro.attachments(draft.result.program, script, files)
        text = draft.text(script, attachments, **repro.draft_values(draft.result, draft.trial))
        files[DRAFT] = text.encode(errors="replace")
    return files | _provenance(finding, original, files)


def _on_its_owner(finding: Finding, result: Result, trial: Trial) -> Result | None:
    if not finding.owner or finding.passes_on:  # a regression is for whoever made the change
        return None
    return shown_alone(result, finding.fixed_by, trial).get(finding.owner)


def _as_its_owners(finding: Finding, alone: Result) -> Finding:
    """With nothing that was learned of the compiler which calls it."""
    others = {k: v for k, v in finding.others.items() if read_spec(k).compiler != finding.compiler}
    return Finding(
        id=finding.id,
        compiler=alone.spec.compiler,
        backend=str(alone.spec),
        verdict=alone.verdict.kind,
        title=f"{finding.owner}: {finding.title.removeprefix(f'{finding.culprit}: ')}",
        culprit=suspect_operator(alone),
        nodes=finding.nodes,
        symptom=symptom_in_words(alone),
        others=others,
        dtypes=finding.dtypes,
        marks=finding.marks,
    )


def command_finding_files(
    finding: Finding, arguments: list[str], program: Program, original: Program
) -> Files:
    script = render(
        "command.py", finding=finding, arguments=arguments, working_folder=str(Path.cwd())
    )
    case = repro_for(program).files_with_outputs(program)
    values = common_values(finding, "", script, sorted(_entries(case)))
    text = render("draft.md", **values, headline="On the attached model:", versions={})
    files = {**case, "repro.py": script.encode(), DRAFT: text.encode(errors="replace")}
    return files | _provenance(finding, original, files)


def _entries(files: Files) -> set[str]:
    return {name.partition("/")[0] for name in files}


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
    seconds = (
        workers.timeout or compiler.time_limit(result.program, result.spec)
    ) + compiler.start_up_s
    ran_out = "memory limit" in result.outcome.message
    return {"seconds": math.ceil(seconds), "memory": workers.memory if ran_out else 0}


def _provenance(finding: Finding, original: Program, files: Files) -> dict[str, bytes]:
    changing = ("count", "state", "note")  # the campaign's database has these
    fields = {name: value for name, value in finding.to_json().items() if name not in changing}
    checksums = {name: crc32(files[name]) for name in EDITABLE if name in files}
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
