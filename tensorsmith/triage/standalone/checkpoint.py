"""The smallest case so far, kept in `--out` so that the same command goes on from it."""

import hashlib
import shutil
from contextlib import suppress
from pathlib import Path

from tensorsmith.graphgen.disk import write_folder
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.files.reading import read_case
from tensorsmith.graphgen.onnx.files.writing import case_files, pack

FOLDER = "progress"
KEY_FILE = "key.txt"


class Progress:
    def __init__(self, out: Path, original: Case, purpose: str) -> None:
        self.folder = out / FOLDER
        digest = hashlib.sha256(purpose.encode(errors="replace"))
        for part in pack(original):
            digest.update(part)
        self._key = digest.hexdigest().encode()

    def load(self) -> Case | None:
        with suppress(OSError, BadInput):
            if (self.folder / KEY_FILE).read_bytes() == self._key:
                return read_case(self.folder)
        return None

    def save(self, case: Case) -> None:
        write_folder(self.folder, case_files(case) | {KEY_FILE: self._key})

    def clear(self) -> None:
        for folder in [self.folder, *self.folder.parent.glob(f".{FOLDER}.*")]:
            shutil.rmtree(folder, ignore_errors=True)
