"""Starting worker processes, on demand or ahead of it."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from tensorsmith.backends.cache import cache_folder
from tensorsmith.backends.compiler import THREAD_VARIABLES, compiler_of
from tensorsmith.backends.probes.board import BoardReader
from tensorsmith.backends.runner.launch import interpreter
from tensorsmith.backends.runner.process import WorkerLost, WorkerProcess
from tensorsmith.backends.sources import source_cache
from tensorsmith.backends.spec import Spec
from tensorsmith.backends.worker.fingerprint import CACHE_VARIABLE
from tensorsmith.backends.worker.wire import Message
from tensorsmith.graphgen.errors import BadInput

START_UP_TIMEOUT_S = 600.0


class Starting(NamedTuple):
    """A process that has been asked to load its driver and warm up. It owes a reply for each."""

    process: WorkerProcess
    warm_ups: tuple[dict[str, Any], ...]  # their settings
    board: BoardReader | None


class Starter:
    """Starts one SPEC's workers. A process's folder outlives it, so the next finds warm caches."""

    def __init__(self, spec: Spec, memory: int, has_probes: bool) -> None:
        self.spec, self.memory, self.has_probes = spec, memory, has_probes
        self._folders: list[Path] = []  # the current worker's first, then the spare's
        self._spare: Starting | None = None

    @property
    def has_started(self) -> bool:
        return bool(self._folders)

    def start(self) -> Starting:
        """The spare, if there is one."""
        spare, self._spare = self._spare, None
        if spare and spare.process.is_alive:
            self._folders.reverse()
            return spare
        if spare:
            spare.process.kill()
        return self._launch(self._folder(0), ())

    def start_a_spare(self, warm_ups: Iterable[dict[str, Any]]) -> None:
        self._spare = self._launch(self._folder(1), tuple(warm_ups))

    def close(self) -> None:
        spare, self._spare = self._spare, None
        if spare:
            spare.process.kill()
        while self._folders:
            shutil.rmtree(self._folders.pop(), ignore_errors=True)

    def _folder(self, number: int) -> Path:
        while len(self._folders) <= number:
            self._folders.append(Path(tempfile.mkdtemp(prefix="tensorsmith-")))
        return self._folders[number]

    def ask_a_bare_one(self, header: dict[str, Any]) -> dict[str, Any]:
        """A worker that loads no driver, and so starts at once."""
        process = self._process(self._folder(0))
        try:
            return process.ask(Message(header), START_UP_TIMEOUT_S).header
        except WorkerLost as loss:
            words = process.log_tail().strip().rpartition("\n")[2]
            return {"unusable": f"its worker did not start: {loss}. {words}"}
        finally:
            process.kill()
            self.close()

    def _process(self, folder: Path) -> WorkerProcess:
        spec, compiler = self.spec, compiler_of(self.spec)
        python = str(Path(spec.get("python") or sys.executable).expanduser())
        env = {
            **os.environ,
            **dict.fromkeys([*THREAD_VARIABLES, *compiler.thread_variables], "1"),
            "TMPDIR": str(folder),
            CACHE_VARIABLE: str(cache_folder().absolute()),
            **compiler.environment(folder),
            **(compiler.cpu_environment if spec.gpu is None else {}),
            **spec.environment,
        }
        try:
            return WorkerProcess(partial(interpreter, python, env), folder, self.memory)
        except OSError as error:
            raise BadInput(f"python={python} cannot be run: {error.strerror}") from error

    def _launch(self, folder: Path, warm_ups: tuple[dict[str, Any], ...]) -> Starting:
        process, spec, compiler = self._process(folder), self.spec, compiler_of(self.spec)
        module = compiler.driver.__module__.removeprefix("tensorsmith.")
        driver = f"{module}:{compiler.driver.__name__}"
        load: dict[str, Any] = {"do": "load", "driver": driver, "name": spec.name, "gpu": spec.gpu}
        board = BoardReader(folder) if self.has_probes else None
        load["probes"] = board and [str(folder), str(source_cache().folder)]
        with suppress(WorkerLost):  # whoever reads the replies learns of it
            for header in (load, *({"do": "warm_up", "settings": each} for each in warm_ups)):
                process.send(Message(header), START_UP_TIMEOUT_S)
        return Starting(process, warm_ups, board)
