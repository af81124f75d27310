"""Running steps side by side within one time limit, and keeping what they leave."""

import contextlib
import math
import os
import signal
import subprocess
import threading
import time
import traceback
import zipfile
import zlib
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

PASSED, FAILED, UNFINISHED, ABSENT = "passed", "FAILED", "DID NOT FINISH", "not there"
GRACE_S = 5.0  # between SIGTERM and SIGKILL
LARGEST_ARCHIVE = 15 << 20


@dataclass
class Row:
    state: str
    words: str = ""
    details: Sequence[str] = ()


@dataclass
class Slot:
    """A step's folder, its share of the cores, and the time by which it must have ended."""

    folder: Path
    cores: int
    deadline: float
    environment: Mapping[str, str]
    stopping: threading.Event = field(default_factory=threading.Event)

    @property
    def seconds(self) -> float:
        return self.deadline - time.monotonic()

    def run(self, name: str, *command: object, reserve: float = 0, **variables: str) -> int | None:
        """Its exit status, or None if it was stopped, `reserve` seconds ahead of the deadline."""
        self.folder.mkdir(exist_ok=True)
        with self.output(name).open("w") as output, self.errors(name).open("w") as errors:
            print("$", *command, file=errors, flush=True)
            child = subprocess.Popen(
                list(map(str, command)),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
                cwd=self.folder,
                env={**self.environment, **variables},
                start_new_session=True,
            )
        while self.seconds > reserve + GRACE_S and not self.stopping.is_set():
            with contextlib.suppress(subprocess.TimeoutExpired):
                return child.wait(0.2)
        # A process that is stuck in the GPU's driver may never end, so no wait is without limit.
        for number, patience in ((signal.SIGTERM, GRACE_S - 1), (signal.SIGKILL, 0.5)):
            with contextlib.suppress(ProcessLookupError, subprocess.TimeoutExpired):
                os.killpg(child.pid, number)
                child.wait(patience)
        return None

    def output(self, name: str) -> Path:
        return self.folder / f"{name}.out.log"

    def errors(self, name: str) -> Path:
        return self.folder / f"{name}.err.log"

    def last_words(self, name: str) -> str:
        texts = (
            file.read_text(errors="replace") for file in (self.errors(name), self.output(name))
        )
        errors, output = (text.strip().splitlines() for text in texts)
        return (errors[1:] or output or [""])[-1][:300]


Step = Callable[[Slot], Row]


def side_by_side(
    steps: Mapping[str, Step], whole: Slot, rows: dict[str, Row], wide: Collection[str] = ()
) -> None:
    """Fill `rows` by the deadline. With too few cores, steps take turns and divide the time.

    The `wide` ones share the cores that are left over.
    """
    waiting, lanes = list(steps), min(len(steps), whole.cores)
    more = dict.fromkeys(wide, math.ceil((whole.cores - lanes) / max(len(wide), 1)))
    rows |= {name: Row(UNFINISHED) for name in steps}
    taking = threading.Lock()

    def lane() -> None:
        while not whole.stopping.is_set():
            with taking:
                if not waiting:
                    return
                turns, name = math.ceil(len(waiting) / lanes), waiting.pop(0)
            folder, cores = whole.folder / name.replace(" ", "-"), 1 + more.get(name, 0)
            deadline = time.monotonic() + whole.seconds / turns
            try:
                rows[name] = steps[name](
                    replace(whole, folder=folder, cores=cores, deadline=deadline)
                )
            except Exception:  # the other steps still count
                rows[name] = Row(FAILED, "the step itself broke", [traceback.format_exc()])
            print(f"{name}: {rows[name].state}", flush=True)

    threads = [threading.Thread(target=lane, daemon=True) for _ in range(lanes)]
    for thread in threads:
        thread.start()
    try:
        for thread in threads:
            thread.join(max(0, whole.seconds))
    except KeyboardInterrupt:
        whole.stopping.set()
        time.sleep(GRACE_S)


def archive(folder: Path, file: Path, deadline: float) -> None:
    """Logs and databases come first. Whatever the time or the room does not allow is listed."""
    files = [Path(parent, name) for parent, _, names in os.walk(folder) for name in names]
    left_out = []
    with file.open("wb") as stream, zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as zipped:
        for each in sorted(files, key=lambda each: (len(each.parts), each.suffix != ".log", each)):
            name, room = str(each.relative_to(folder)), LARGEST_ARCHIVE - stream.tell()
            data = None
            if time.monotonic() < deadline and each.is_file():
                with contextlib.suppress(OSError), each.open("rb") as source:
                    data = source.read(4 * LARGEST_ARCHIVE + 1)
            if data is None or len(data) > 4 * LARGEST_ARCHIVE or len(zlib.compress(data)) > room:
                left_out.append(name)
            else:
                zipped.writestr(name, data)
        if left_out:
            zipped.writestr("left-out.txt", "\n".join(left_out))
