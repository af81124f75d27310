"""The smallest case so far, kept in `--out` so that the same command goes on from it."""

import hashlib
import shutil
from contextlib import suppress
from pathlib import Path

from tensorsmith.execute.cases import read_program
from tensorsmith.graphgen.disk import write_folder
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.program import Program

FOLDER = "progress"
KEY = "key.txt"


class Checkpoint:
    def __init__(self, out: Path, original: Program, purpose: str) -> None:
        self.folder = out / FOLDER
        digest = hashlib.sha256(purpose.encode(errors="replace"))
        for part in original.pack():
            digest.update(part)
        self._key = digest.hexdigest().encode()

    def load(self) -> Program | None:
        with suppress(OSError, BadInput):
            if (self.folder / KEY).read_bytes() == self._key:
                return read_program(self.folder)
        return None

    def save(self, program: Program) -> None:
        write_folder(self.folder, {**program.files(), KEY: self._key})

    def clear(self) -> None:
        for folder in [self.folder, *self.folder.parent.glob(f".{FOLDER}.*")]:
            shutil.rmtree(folder, ignore_errors=True)
