"""The user's own check of a candidate, as in C-Reduce: exit 0 means still interesting."""

import contextlib
import os
import subprocess
import tempfile
from pathlib import Path

import psutil

from tensorsmith.backends.runner.sweeper import Sweeper
from tensorsmith.finding import Finding, Mark, Triaged
from tensorsmith.graphgen.disk import write_files
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.program import Program
from tensorsmith.triage.dedup.ids import digest, operators
from tensorsmith.triage.reduce.reducer import reducer_for
from tensorsmith.triage.repro.folder import command_finding_files, repro_for
from tensorsmith.triage.tester import Tester

DEFAULT_TIMEOUT_S = 300.0
_TAIL = 2000


class UserTest:
    def __init__(self, command: str, timeout: float | None) -> None:
        self.command, self.timeout = command, timeout or DEFAULT_TIMEOUT_S
        self.last_words = ""  # how the last run ended

    @property
    def arguments(self) -> list[str]:
        """The folder goes after these, as an argument that the shell does not parse."""
        return ["/bin/sh", "-c", f'{self.command.strip()} "$1"', "sh"]

    def __call__(self, program: Program) -> bool:
        with tempfile.TemporaryDirectory(prefix="tensorsmith-") as scratch:
            folder = Path(scratch, "case")
            write_files(folder, repro_for(program).files_with_outputs(program))
            with Path(scratch, "log").open("w+b") as log:
                status = self._run(folder, log.fileno())
                log.seek(max(0, log.seek(0, os.SEEK_END) - _TAIL))
                said = log.read().decode(errors="replace").strip().rpartition("\n")[2]
        ending = f"ran past {self.timeout:g} s" if status is None else f"exits {status}"
        self.last_words = f"{ending}: {said}" if said else ending
        return status == 0

    def _run(self, folder: Path, log: int) -> int | None:
        process = subprocess.Popen(
            [*self.arguments, folder],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
        sweeper = Sweeper(process.pid, folder.parent)
        try:
            return process.wait(self.timeout)
        except subprocess.TimeoutExpired:
            return None
        finally:
            with contextlib.suppress(psutil.Error):  # `timeout`, for one, starts a group of its own
                for child in psutil.Process(process.pid).children(recursive=True):
                    child.kill()
            sweeper.kill_the_group()
            process.wait()


def reduce_with(test: UserTest, program: Program, tester: Tester) -> tuple[Program, bool]:
    """The smallest case, and whether its nodes are minimal."""

    def is_interesting(candidate: Program) -> bool:
        tester.budget.spent += 1
        return test(candidate)

    if not is_interesting(program):
        raise BadInput(f"--test must exit 0 on the case as it is given, but it {test.last_words}")
    reducer = reducer_for(program, is_interesting, tester)
    reducer.shrink_nodes()
    reducer.polish()
    return reducer.best, reducer.is_minimal


def command_finding(
    test: UserTest, program: Program, is_minimal: bool, original: Program
) -> Triaged:
    ops = operators(program)
    finding = Finding(
        id=digest(test.command, *sorted(set(ops))),
        compiler="command",
        backend=test.command,
        verdict="interesting",
        title=program.in_words(),
        culprit=ops[-1] if ops else "",
        nodes=program.node_count,
        symptom="the command exits 0",
        marks=() if is_minimal else (Mark.UNREDUCED,),
    )
    return Triaged(finding, command_finding_files(finding, test.arguments, program, original))
