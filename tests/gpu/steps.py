"""What is tried on a GPU, and when each step has passed."""

import json
import re
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from running import ABSENT, FAILED, PASSED, UNFINISHED, Row, Slot, Step

HERE = Path(__file__).resolve().parent
TESTS = HERE.parent / "backends" / "test_cuda.py"
TENSORSMITH = (sys.executable, "-m", "tensorsmith")
MEMORY = "--memory=16G"  # CUDA's libraries alone take much of a worker's usual limit
# For each compiler, what is true of a CUDA build of it.
CUDA_BUILDS = {
    "torch": "torch.version.cuda",
    "onnxruntime": "'CUDAExecutionProvider' in onnxruntime.get_available_providers()",
    "tvm": "tvm.runtime.enabled('cuda') and shutil.which('nvcc')",
}
LACKS_IT = 3  # the exit status of the question
QUESTION = """\
import importlib.util, shutil, sys
if not importlib.util.find_spec("{name}"):
    print("not installed"), sys.exit({lacks_it})
import {name}
if not ({condition}):
    print({name}.__version__, "is not for CUDA" + ", or lacks nvcc" * ("{name}" == "tvm"))
    sys.exit({lacks_it})
print({name}.__version__)
"""
# Each is a process of pytest, with the tests that `-k` picks.
TEST_GROUPS = {
    "torch": {
        "graphs": "torch and not program",
        "programs": "torch_program and not (wrapper or reduce)",
        "wrappers": "torch_program and wrapper",
        "triage": "torch_program and reduce",
    },
    "onnxruntime": {"graphs": "onnxruntime"},
    "tvm": {"graphs": "tvm"},
}
TROUBLES = ("error", "crash", "hang", "unsupported", "no verdict")
REHEARSED_TESTS = 12
MOST_FRESH_FINDINGS = 4
STATUS_S = 15.0
REPRO_STATUS = {0: "right on this device", 1: "CONFIRMED"}


@dataclass(frozen=True)
class Steps:
    python: str  # with the compilers
    is_rehearsal: bool
    awaiting: Sequence[Path]

    @property
    def device(self) -> str:
        return "cpu" if self.is_rehearsal else "cuda"

    def backend(self, name: str, device: str = "") -> str:
        return f"--backend={name},device={device or self.device},python={self.python}"

    def of(self, name: str) -> dict[str, Step]:
        steps: dict[str, Step] = {
            f"{name} tests of {group}": partial(self.tests, words)
            for group, words in TEST_GROUPS[name].items()
        }
        steps[f"{name} campaign of graphs"] = partial(self.campaign, self.backend(name), "onnx")
        if name == "onnxruntime":
            cases = sorted((HERE / "suspects").iterdir())
            steps[f"{name} suspected bugs"] = partial(self.cases, f"{name}:disable", cases)
        if name == "torch":
            cases = sorted((HERE.parent / "cases" / "programs").iterdir())
            steps["torch campaign of programs"] = partial(self.campaign, self.backend(name), name)
            steps["torch stored programs"] = partial(self.cases, "torch:inductor", cases)
            steps["torch awaits-gpu campaign"] = self.awaits_gpu
        return steps

    def build(self, name: str, slot: Slot) -> Row:
        condition = "True" if self.is_rehearsal else CUDA_BUILDS[name]
        question = QUESTION.format(name=name, condition=condition, lacks_it=LACKS_IT)
        if (status := slot.run("build", self.python, "-c", question)) not in (0, LACKS_IT):
            return _broken(status, slot, "build")
        answer = slot.output("build").read_text().strip().rpartition("\n")[2]
        return Row(ABSENT if status else PASSED, answer)

    def tests(self, words: str, slot: Slot) -> Row:
        file, picked = slot.folder / "outcomes.json", f"({words}) and not without_a_gpu"
        status = slot.run(
            *("pytest", sys.executable, "-m", "pytest", TESTS, "-v", "-rs", "-k", picked),
            *("-p", "outcomes", "-p", "no:cacheprovider", "-o", "timeout=0"),
            OUTCOMES_FILE=str(file),
            GPU_PYTHON=self.python,
            GPU_DEVICE=self.device,
        )
        if not (outcomes := json.loads(file.read_text()) if file.exists() else {}):
            return _broken(status, slot, "pytest")
        return of_tests(outcomes, status)

    def campaign(self, backend: str, format: str, slot: Slot, share: float = 0.45) -> Row:
        """`share` of the time is for testing. The rest is for a start with cold caches."""
        flags = [backend, f"--format={format}", "--seed=1", "--no-reduce", "--out=campaign", MEMORY]
        flags += [f"--time={max(1, int(share * slot.seconds))}s", f"--jobs={slot.cores}"]
        flags += [f"--gpu-jobs={slot.cores}", *[f"--tests={REHEARSED_TESTS}"] * self.is_rehearsal]
        status = slot.run("fuzz", *TENSORSMITH, "fuzz", *flags, reserve=STATUS_S)
        if status not in (0, 1, None):
            return _broken(status, slot, "fuzz")
        if slot.run("status", *TENSORSMITH, "status", "campaign", "--json") != 0:
            name = "fuzz" if status is None else "status"
            return Row(UNFINISHED if status is None else FAILED, slot.last_words(name))
        has_faults = (slot.folder / "campaign" / "faults.log").exists()
        row = of_a_campaign(json.loads(slot.output("status").read_text()), has_faults)
        return Row(UNFINISHED, row.words, row.details) if status is None else row

    def cases(self, name: str, cases: Sequence[Path], slot: Slot) -> Row:
        flags = self.backend(name), MEMORY, "--json"
        status = slot.run("check", *TENSORSMITH, "check", *cases, *flags)
        lines = slot.output("check").read_text().split("\n")[:-1]
        verdicts = {case.name: "no verdict" for case in cases}
        verdicts |= {Path(each["case"]).name: each["verdict"] for each in map(json.loads, lines)}
        counts = Counter(verdicts.values())
        details = [f"{kind}: {case}" for case, kind in verdicts.items() if kind != "ok"]
        # Status 2 is also that of a program for which eager has no CUDA kernel.
        errors = re.findall("^error: .*", slot.errors("check").read_text(), re.MULTILINE)
        has_ended = status in (0, 1, 2) and all("fails in eager" in each for each in errors)
        if not has_ended or _is_mostly_trouble(counts):
            details.append(slot.last_words("check"))
            return Row(UNFINISHED if status is None else FAILED, _tally(counts), details)
        return Row(PASSED, _tally(counts), details)

    def awaits_gpu(self, slot: Slot) -> Row:
        """The repros of those that were given, and of what Triton's interpreter finds just now."""
        backend = self.backend("torch:triton-interpret", "cpu")
        results = self._repros(awaited_in(self.awaiting), slot, "given")
        found = self.campaign(backend, "torch", slot, share=0.25)
        fresh = awaited_in([slot.folder / "campaign" / "findings"])[:MOST_FRESH_FINDINGS]
        results |= self._repros(fresh, slot, "fresh")
        words = {name: REPRO_STATUS.get(status, "broke") for name, status in results.items()}
        words |= {name: "did not finish" for name, status in results.items() if status is None}
        is_sound = all(status in REPRO_STATUS for status in results.values())
        state = found.state if is_sound else UNFINISHED if None in results.values() else FAILED
        details = [f"in the interpreter: {found.words}", *found.details]
        details += [f"{what}: {name}" for name, what in words.items()]
        return Row(state, _tally(Counter(words.values())) or "no finding awaits a GPU", details)

    def _repros(self, folders: Sequence[Path], slot: Slot, kind: str) -> dict[str, int | None]:
        hidden = {"CUDA_VISIBLE_DEVICES": ""} if self.is_rehearsal else {}
        return {
            str(folder): slot.run(f"{kind}-{number}", self.python, folder / "repro.py", **hidden)
            for number, folder in enumerate(folders)
        }


def awaited_in(folders: Sequence[Path]) -> list[Path]:
    files = sorted(file for folder in folders for file in folder.rglob("finding.json"))
    return [f.parent for f in files if "awaits-gpu" in json.loads(f.read_text()).get("marks", ())]


def of_tests(outcomes: Mapping[str, str], status: int | None) -> Row:
    counts = Counter(outcomes.values())
    details = [f"{what}: {name}" for name, what in outcomes.items() if what != "passed"]
    state = UNFINISHED if status is None else FAILED if status or not counts["passed"] else PASSED
    return Row(state, _tally(counts), details)


def of_a_campaign(status: Mapping, has_faults: bool) -> Row:
    verdicts = Counter(status["verdicts"])
    problems = {
        "no test passed": not verdicts["ok"],
        "most tests were errors or refusals": _is_mostly_trouble(verdicts),
        "tensorsmith itself failed; see faults.log": has_faults,
    }
    details = [words for words, holds in problems.items() if holds]
    words = f"{_tally(verdicts) or 'no test'}; findings: {status['findings']}"
    return Row(FAILED if details else PASSED, words, details)


def _is_mostly_trouble(verdicts: Counter) -> bool:
    return 2 * sum(verdicts[kind] for kind in TROUBLES) > verdicts.total()


def _broken(status: int | None, slot: Slot, name: str) -> Row:
    return Row(UNFINISHED if status is None else FAILED, slot.last_words(name))


def _tally(counts: Counter) -> str:
    return ", ".join(f"{count} {kind}" for kind, count in counts.most_common() if count)
