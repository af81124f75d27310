"""Files and folders, with failures that say what to do."""

import math
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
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


def require_writable(path: Path) -> None:
    """For a file that a command writes at its end, so that it fails before its work."""
    if path.is_dir():
        raise BadInput(f"{path} is a folder; give the name of a file")
    nearest = next(folder for folder in path.absolute().parents if folder.exists())
    if not nearest.is_dir() or not os.access(path if path.exists() else nearest, os.W_OK):
        raise BadInput(f"{path} cannot be written")


def write_file(path: Path, data: bytes) -> None:
    """Replace the file whole, or leave it as it was."""
    with _draft_of(path) as draft:
        if path.exists() and not path.is_file():  # such as /dev/stdout
            path.write_bytes(data)
            return
        write_files(draft, {"file": data})
        if path.exists():
            shutil.copymode(path, draft / "file")
        (draft / "file").replace(path.resolve())


def write_folder(folder: Path, files: Files) -> None:
    """Make `folder` hold just these files. A reader never sees it half written."""
    with _draft_of(folder) as draft:
        write_files(draft / "new", files)
        target, old = folder.resolve(), draft / "old"
        try:
            if target.is_dir() and any(target.iterdir()):
                target.rename(old)
            (draft / "new").rename(target)
        finally:
            if old.exists() and not target.exists():
                old.rename(target)


def replace_entries(folder: Path, stale: Iterable[Path], files: Files) -> None:
    """Put these files in place of `stale`, once all are written. The folder's others stay."""
    with _draft_of(folder / "entries", named=folder) as draft:
        write_files(draft / "new", files)
        fresh = list((draft / "new").iterdir())
        for old in filter(Path.exists, {*stale, *(folder / path.name for path in fresh)}):
            old.rename(draft / f"old-{old.name}")
        for path in fresh:
            path.rename(folder / path.name)


@contextmanager
def _draft_of(path: Path, named: Path | None = None) -> Iterator[Path]:
    """A hidden folder beside it, to be made if needed. An error names the user's own path."""
    target = path.resolve()
    draft = target.with_name(f".{target.name[:100]}.{os.getpid()}")
    try:
        yield draft
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(named or path)) from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def one_line(error: BaseException, limit: int = 300) -> str:
    """A library's message, fit to be quoted in a `BadInput`."""
    message = error.args[0] if error.args and isinstance(error.args[0], bytes) else str(error)
    text = message.decode(errors="replace") if isinstance(message, bytes) else message
    line = " ".join(text.split()) or type(error).__name__
    return line if len(line) <= limit else line[: limit - 1] + "…"
