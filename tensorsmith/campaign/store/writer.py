"""The sole right to write a campaign, which a run or a merge holds while it lasts."""

import fcntl
import json
import shutil
import sqlite3
import time
import zlib
from contextlib import closing, suppress
from pathlib import Path
from typing import IO

from tensorsmith.campaign.store.reader import Campaign, is_campaign, is_running, plain_failures
from tensorsmith.campaign.store.schema import DATABASE, LOCK, SCHEMA, UPGRADE
from tensorsmith.finding import DESCRIPTION, Finding
from tensorsmith.graphgen.disk import Files, write_folder
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.triage.repro.variants import write_variants

LOCK_ATTEMPTS = 10  # `status` holds the lock for an instant, to see whether it is free


def require_usable(folder: Path) -> None:
    """A campaign goes into a folder that is new, empty, or already one."""
    if folder.exists() and not folder.is_dir():
        raise BadInput(f"{folder} is a file; --out must be a new folder, or a campaign to resume")
    names = {path.name for path in folder.iterdir()} if folder.exists() else set()
    names -= {"lost+found", ".cache"}  # as in the root of a container's volume
    if DATABASE not in names and not all(name.startswith((LOCK, DATABASE)) for name in names):
        raise BadInput(f"{folder} holds other files; --out must be empty, or a campaign to resume")
    if is_running(folder):
        raise _taken(folder)


class Writer(Campaign):
    def __init__(self, folder: Path, run: str) -> None:
        require_usable(folder)
        with plain_failures(folder):
            folder.mkdir(parents=True, exist_ok=True)
            self._lock = _locked(folder)
            try:
                if not is_campaign(folder):
                    _create_database(folder / DATABASE)
                super().__init__(folder)
                self._upgrade()
            except BaseException:
                self._unlock()
                raise
        self.db.execute("PRAGMA synchronous = NORMAL")
        self.run = run
        for half_written in folder.glob("findings/.*"):
            shutil.rmtree(half_written, ignore_errors=True)

    def keep_folder(self, finding: Finding, files: Files) -> None:
        """The caller commits."""
        write_folder(self.path_of(finding), files)
        self._keep_a_copy(finding, files)

    def update(self, finding: Finding) -> None:
        """All but its state and its count. The caller commits."""
        row = (json.dumps(finding.to_json()), finding.id)
        self.db.execute("UPDATE findings SET details = ? WHERE id = ?", row)

    def list_variants(self) -> None:
        """In each folder, which was written before they were known."""
        listed = {finding.id: finding.variants for finding in self.read_causes()}
        for finding in self.read_findings():
            if finding.cause and (self.path_of(finding) / DESCRIPTION).is_file():
                with suppress(BadInput, ValueError):  # what the user has broken stays as it is
                    write_variants(self.path_of(finding), listed.get(finding.id, ()))

    def _keep_a_copy(self, finding: Finding, files: Files) -> None:
        self.db.execute("DELETE FROM files WHERE finding = ?", (finding.id,))
        rows = [(finding.id, name, zlib.compress(data, 1)) for name, data in files.items()]
        self.db.executemany("INSERT INTO files VALUES (?, ?, ?)", rows)

    def _upgrade(self) -> None:
        self.db.executescript(UPGRADE)
        with self.db:
            for finding in self.read_findings():
                if not self._one("SELECT 1 FROM files WHERE finding = ?", finding.id):
                    self._keep_a_copy(finding, self.files_of(finding))

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        try:
            super().__exit__(kind, error, traceback)
        finally:
            self._unlock()

    def _unlock(self) -> None:
        fcntl.flock(self._lock, fcntl.LOCK_UN)  # closing is not enough if a job was forked with it
        self._lock.close()


def _locked(folder: Path) -> IO[str]:
    lock = (folder / LOCK).open("w")
    for _ in range(LOCK_ATTEMPTS):
        with suppress(BlockingIOError):
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return lock
        time.sleep(0.05)
    lock.close()
    raise _taken(folder)


def _taken(folder: Path) -> BadInput:
    return BadInput(f"another `tensorsmith fuzz` or `merge` is running in {folder}")


def _create_database(path: Path) -> None:
    draft = path.with_name(f"{path.name}.new")
    for leftover in path.parent.glob(f"{path.name}*"):
        leftover.unlink()
    with closing(sqlite3.connect(draft)) as db:
        db.executescript(SCHEMA)
    draft.rename(path)
