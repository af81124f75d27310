"""Single files that a command writes at its end: checked first, and never left half written."""

import os
from pathlib import Path

from tensorsmith.graphgen.errors import BadInput


def require_writable(path: Path) -> None:
    if path.is_dir():
        raise BadInput(f"{path} is a folder; give the name of a file")
    nearest = next(folder for folder in path.absolute().parents if folder.exists())
    if not nearest.is_dir() or not os.access(path if path.exists() else nearest, os.W_OK):
        raise BadInput(f"{path} cannot be written")


def write_output(path: Path, data: bytes) -> None:
    if path.exists() and not path.is_file():  # such as /dev/stdout
        path.write_bytes(data)
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
