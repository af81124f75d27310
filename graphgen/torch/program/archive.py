"""A torch program's folder as one blob. Both the job and the worker use this."""

import io
import zipfile
from collections.abc import Mapping

PROGRAM_FILE = "program.py"


def archive(files: Mapping[str, bytes]) -> bytes:
    """A zip file without dates, so that equal folders give equal bytes."""
    blob = io.BytesIO()
    with zipfile.ZipFile(blob, "w") as zipped:
        for name in sorted(files):
            zipped.writestr(zipfile.ZipInfo(name), files[name])
    return blob.getvalue()


def extract(blob: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(blob)) as zipped:
        return {name: zipped.read(name) for name in zipped.namelist()}
