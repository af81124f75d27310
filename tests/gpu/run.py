"""Say whether CUDA works, within a time limit, and leave one archive of logs and databases.

It runs from a checkout that is not installed. Exit status: 0 if CUDA works, 1 if a step failed
or did not finish, and 2 if nothing ran on a GPU, as in a rehearsal.
"""

import argparse
import os
import shutil
import signal
import sys
import tempfile
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

from running import ABSENT, FAILED, PASSED, UNFINISHED, Row, Slot, archive, side_by_side
from steps import CUDA_BUILDS, HERE, Steps

ROOT = HERE.parents[1]
ARCHIVE = "test-gpu.zip"
FOR_QUESTIONS, FOR_THE_ARCHIVE = 0.2, 0.04  # shares of the time


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--out", type=Path, default=Path("out"), help=f"the folder for {ARCHIVE}; default: out")
    add("--python", default=sys.executable, help="has CUDA builds of compilers; default: this one")
    add("--only", action="append", choices=CUDA_BUILDS, help="default: every compiler")
    add("--awaiting", action="append", type=Path, default=[], help="has findings that await a GPU")
    add("--seconds", type=float, default=460, help="the time limit; default: 460")
    add("--rehearse", action="store_true", help="do it all on the CPU, which proves nothing")
    given = parser.parse_args()
    if not (python := shutil.which(os.path.expanduser(given.python))):  # noqa: PTH111
        parser.error(f"--python {given.python} cannot be run")
    for folder in (each for each in given.awaiting if not each.is_dir()):
        parser.error(f"--awaiting {folder} is no folder")
    try:
        given.out.mkdir(parents=True, exist_ok=True)
        (given.out / ARCHIVE).write_bytes(b"")
    except OSError as error:
        parser.error(f"--out {given.out} cannot be written: {error.strerror}")
    given.python = str(Path(python).absolute())  # a link may be what makes it an environment's
    return given


def from_the_checkout() -> dict[str, str]:
    """The environment in which its four folders are one package, by the links that make writes."""
    for name in ("graphgen", "backends", "oracles"):
        if not (link := ROOT / "tensorsmith" / name).exists():
            link.symlink_to(f"../{name}")
    given = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    paths = [ROOT, HERE, *(Path(each).absolute() for each in given)]
    return {**os.environ, "PYTHONPATH": os.pathsep.join(map(str, paths)), "PYTHONUNBUFFERED": "1"}


def gpu(slot: Slot) -> Row:
    if not shutil.which("nvidia-smi"):
        return Row(ABSENT, "there is no nvidia-smi")
    if (status := slot.run("gpus", "nvidia-smi", "--list-gpus")) is None:
        return Row(UNFINISHED, "nvidia-smi hangs")
    listed = slot.output("gpus").read_text().partition(" (UUID")[0]
    is_there = not status and listed.startswith("GPU")
    return Row(PASSED, listed) if is_there else Row(ABSENT, slot.last_words("gpus"))


def try_everything(given: argparse.Namespace, whole: Slot, rows: dict[str, Row]) -> bool:
    """Says whether any compiler was tried."""
    steps = Steps(given.python, given.rehearse, [each.absolute() for each in given.awaiting])
    names = list(dict.fromkeys(given.only or CUDA_BUILDS))
    early = replace(whole, deadline=time.monotonic() + FOR_QUESTIONS * given.seconds + 6)
    early.deadline = min(early.deadline, whole.deadline)
    if not given.rehearse:
        side_by_side({"GPU": gpu}, early, rows)
        if rows["GPU"].state != PASSED:
            return False
    questions = {name: partial(steps.build, name) for name in names}
    side_by_side(questions, replace(early, cores=len(names)), rows)
    for name in (name for name in given.only or () if rows[name].state == ABSENT):
        rows[name].state = FAILED
    there = [name for name in names if rows[name].state == PASSED]
    work = {title: step for name in there for title, step in steps.of(name).items()}
    side_by_side(work, whole, rows, wide=[title for title in work if "campaign" in title])
    return bool(there)


def conclusion(rows: dict[str, Row], has_tried: bool, is_rehearsal: bool) -> tuple[str, int]:
    bad = sum(row.state in (FAILED, UNFINISHED) for row in rows.values())
    words = f"{bad} of {len(rows)} steps failed or did not finish. " * bool(bad)
    if is_rehearsal:
        return (
            f"{words}This was a rehearsal on the CPU. It says nothing about CUDA.",
            1 if bad else 2,
        )
    if not has_tried:
        return f"{words}Nothing ran on a GPU.", 1 if bad else 2
    if bad:
        return f"{words}CUDA is not shown to work.", 1
    names = [name for name in CUDA_BUILDS if name in rows and rows[name].state == PASSED]
    return f"CUDA works with {', '.join(names)}.", 0


def table(rows: dict[str, Row]) -> str:
    details = [f"{name}: {line}" for name, row in rows.items() for line in row.details]
    width = max(map(len, rows), default=0)
    lines = [f"{name:<{width}}  {row.state:<14}  {row.words}" for name, row in rows.items()]
    return "\n".join([*details, "", *map(str.rstrip, lines)])


def main() -> int:
    started, given = time.monotonic(), arguments()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    folder, rows = Path(tempfile.mkdtemp(prefix="test-gpu-")), dict[str, Row]()
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    end, spare = started + given.seconds, FOR_THE_ARCHIVE * given.seconds
    whole = Slot(folder, cores or 1, end - spare, from_the_checkout())
    has_tried = try_everything(given, whole, rows)
    rows = dict(rows)  # a step that is stuck may yet end
    words, status = conclusion(rows, has_tried, given.rehearse)
    summary = f"{table(rows)}\n\n{words}"
    (folder / "summary.txt").write_text(summary + "\n")
    archive(folder, given.out / ARCHIVE, end - spare / 3 + 1)
    took = f"It took {time.monotonic() - started:.0f} s. Logs and databases: {given.out / ARCHIVE}"
    print(f"\n{table(rows)}\n\n{took}\n{words}", flush=True)
    shutil.rmtree(folder, ignore_errors=True)
    return status


if __name__ == "__main__":
    sys.exit(main())
