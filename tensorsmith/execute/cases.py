"""Finding and reading a CASE: a program's file, or its folder."""

from collections.abc import Iterator
from pathlib import Path

from tensorsmith.execute.format import FORMATS, Format, Shapes, format_named
from tensorsmith.graphgen.disk import child
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.program import Program


def read_program(path: Path, inputs: Path | None = None, shapes: Shapes | None = None) -> Program:
    return format_at(path).read(path, inputs, shapes or {})


def format_at(path: Path) -> Format:
    if not path.exists():
        raise BadInput(f"{path} does not exist")
    if path.is_dir() and (held := [format for format in _formats() if _holds(path, format)]):
        data = {n.lower() for f in held for n in f.reads_beside_it(path)} if held[1:] else set()
        return min(held, key=lambda f: (not data.isdisjoint(f.file_names), f.yields_to_others))
    for format in () if path.is_dir() else _formats():
        if path.suffix.lower() in format.suffixes or format.recognises(path):
            return format
    if path.is_dir():
        names = " nor ".join(name for format in _formats() for name in format.file_names)
        raise BadInput(f"{path} is not a case: it holds neither {names}")
    raise BadInput(
        f"{path} is not a case: give a {' or '.join(suffixes())} file, or a case's folder"
    )


def suffixes() -> list[str]:
    return [suffix for format in _formats() for suffix in format.suffixes]


def is_case(path: Path) -> bool:
    return any(_holds(path, f) if path.is_dir() else f.recognises(path) for f in _formats())


def case_paths(path: Path) -> list[Path]:
    """The case itself, or each case in a folder of them, such as `generate` writes."""
    entries = sorted(path.iterdir()) if path.is_dir() and not is_case(path) else []
    return [e for e in entries if not e.name.startswith(".") and is_case(e)] or [path]


def cases_under(path: Path) -> Iterator[Path]:
    """The cases at any depth. Links to folders are not followed, so none can lead in a circle."""
    if not path.is_dir() or is_case(path):
        yield path
        return
    for entry in sorted(path.iterdir()):
        if entry.is_dir() and entry.name.startswith("."):
            continue
        if is_case(entry) or (entry.is_dir() and not entry.is_symlink()):
            yield from cases_under(entry)


def _formats() -> Iterator[Format]:
    return map(format_named, FORMATS)


def _holds(folder: Path, format: Format) -> bool:
    return any(child(folder, name) for name in format.file_names)
