"""Files and folders, with failures that say what to do."""

import math
import os
import shutil
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from charset_normalizer import from_bytes

from tensorsmith.graphgen import limits
from tensorsmith.graphgen.errors import BadInput

Files = Mapping[str, bytes]  # a folder's contents, by relative path
# Statistics misread short files. On a sample of one character, the first that decodes is taken.
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]
_decode = partial(from_bytes, steps=1, chunk_size=1, threshold=math.inf, preemptive_behaviour=False)


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        limits.require_size(path, path.stat().st_size, limit)
        return path.read_bytes()
    except FileNotFoundError:
        raise BadInput(f"{path} does not exist") from None
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from None


def read_text(path: Path, limit: int = limits.TEXT_BYTES) -> str:
    """The text as any common editor saves it, with plain line ends."""
    text = str(_decode(read_bytes(path, limit), cp_isolation=_ENCODINGS).best())
    if "\0" in text:
        raise BadInput(f"{path} is not a text file; save it as UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")


def child(folder: Path, name: str) -> Path | None:
    """The folder's entry of this name, in any letter case."""
    if (folder / name).exists():
        return folder / name
    return next((path for path in sorted(folder.iterdir()) if path.name.lower() == name), None)


def write_files(folder: Path, files: Files) -> None:
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def write_folder(folder: Path, files: Files) -> None:
    """Make `folder` hold just these files. A reader never sees it half written."""
    folder = folder.resolve()
    draft = folder.with_name(f".{folder.name}.{os.getpid()}.new")
    replaced = draft.with_suffix(".old")
    try:
        write_files(draft, files)
        if folder.is_dir() and any(folder.iterdir()):
            folder.rename(replaced)
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    shutil.rmtree(replaced, ignore_errors=True)


def one_line(error: BaseException, limit: int = 300) -> str:
    """A library's message, fit to be quoted in a `BadInput`."""
    message = error.args[0] if error.args and isinstance(error.args[0], bytes) else str(error)
    text = message.decode(errors="replace") if isinstance(message, bytes) else message
    line = " ".join(text.split()) or type(error).__name__
    return line if len(line) <= limit else line[: limit - 1] + "…"
