"""A suite on disk: `suite.toml`, and a folder for each case, with its `expected.toml`."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomlkit

from tensorsmith.execute.cases import is_case
from tensorsmith.graphgen.disk import Files, child, one_line, read_text, write_file, write_folder
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.regress.record import Record, known_keys

FORMAT = 1
MANIFEST, EXPECTED = "suite.toml", "expected.toml"
LONGEST_FILE = 1 << 20
LONGEST_NAME = 60
_HEADER = f"# A regression suite; `tensorsmith regress run` runs it.\nformat = {FORMAT}\n"
_QUOTES = str.maketrans("“”\N{NO-BREAK SPACE}", '"" ')


@dataclass(frozen=True)
class SuiteCase:
    folder: Path
    title: str
    records: Sequence[Record]


class Suite:
    def __init__(self, folder: Path, may_be_new: bool = False) -> None:
        self.folder = folder
        if manifest := child(folder, MANIFEST) if folder.is_dir() else None:
            version = _keys(manifest, ["format"]).get("format")
            if type(version) is not int:
                raise BadInput(f"{manifest} must say its format, as in: format = {FORMAT}")
            if version > FORMAT:
                raise BadInput(
                    f"{folder} has suite format {version}; this tensorsmith reads {FORMAT}"
                )
        elif not may_be_new:
            reason = f"is empty, or has no {MANIFEST}" if folder.exists() else "does not exist"
            raise BadInput(f"{folder} {reason}; `tensorsmith regress add` makes a suite")
        elif folder.exists() and (folder.is_file() or any(folder.glob("[!.]*"))):
            raise BadInput(f"{folder} holds other files; give a suite, or a new folder")

    def folders(self) -> list[Path]:
        """Cases may be sorted into folders, at any depth."""
        return _case_folders(self.folder)

    def entries(self) -> list[SuiteCase]:
        return list(map(self.entry, self.folders()))

    def name_of(self, folder: Path) -> str:
        return folder.relative_to(self.folder).as_posix()

    def entry(self, folder: Path) -> SuiteCase:
        if not (path := child(folder, EXPECTED)):
            raise BadInput(f"{folder} has no {EXPECTED}; `tensorsmith regress add` writes one")
        keys, records = _keys(path, ["title", "test"]), []
        tables = keys.get("test")
        if not (tables and isinstance(tables, list) and all(isinstance(t, dict) for t in tables)):
            raise BadInput(f"{path} has no [[test]]")
        for number, table in enumerate(tables, 1):
            try:
                records.append(Record.from_table(table, self.folder))
            except BadInput as error:
                raise BadInput(f"{path}, test {number}: {error}") from None
        return SuiteCase(folder, str(keys.get("title", "")), records)

    def add(self, name: str, title: str, files: Files, records: Sequence[Record]) -> Path:
        """The same case under that name gains the records; another one is never overwritten."""
        if not (self.folder.is_dir() and child(self.folder, MANIFEST)):
            write_file(self.folder / MANIFEST, _HEADER.encode())
        words = re.findall(r"[a-z0-9_]+", name.lower())
        stem = "-".join(words)[:LONGEST_NAME].strip("-") or "case"
        folder, copies = self.folder / stem, 1
        while folder.exists() and not _holds(folder, files):
            folder = self.folder / f"{stem}-{(copies := copies + 1)}"
        if folder.exists():
            self.update(self.entry(folder), records)
        else:
            tables = [record.to_table(self.folder) for record in records]
            text = tomlkit.dumps(({"title": title} if title else {}) | {"test": tables})
            write_folder(folder, {**files, EXPECTED: text.encode(errors="replace")})
        return folder

    def update(self, entry: SuiteCase, records: Sequence[Record]) -> None:
        """Comments, and whatever does not change, stay as they were written."""
        path = child(entry.folder, EXPECTED)
        assert path is not None
        document = tomlkit.parse(before := _parsed(path)[0])
        tables: Any = next(value for key, value in document.items() if key.lower() == "test")
        olds = {record.identity: at for at, record in enumerate(entry.records)}
        for record in records:
            new = record.to_table(self.folder)
            if record.identity not in olds:
                tables.append(new)
                continue
            at = olds[record.identity]
            table, old = tables[at], entry.records[at].to_table(self.folder)
            written = {key.lower().replace("-", "_"): key for key in table}
            for key in old.keys() - new.keys():
                del table[written[key]]
            for key in (key for key in new if new[key] != old.get(key)):
                table[written.get(key, key)] = new[key]
        if (text := tomlkit.dumps(document)) != before:
            ending = "\r\n" if b"\r" in path.read_bytes() else "\n"
            write_file(path, text.replace("\n", ending).encode(errors="replace"))


def _case_folders(folder: Path) -> list[Path]:
    found = []
    for inner in sorted(folder.iterdir()):
        if inner.is_dir() and not inner.name.startswith("."):
            if is_case(inner) or child(inner, EXPECTED):
                found.append(inner)
            elif not inner.is_symlink():
                found += _case_folders(inner)
    return found


def _holds(folder: Path, files: Files) -> bool:
    def is_same(path: Path, data: bytes) -> bool:
        return path.is_file() and path.read_bytes().replace(b"\r\n", b"\n") == data.replace(
            b"\r\n", b"\n"
        )

    return all(is_same(folder / name, data) for name, data in files.items())


def _parsed(path: Path) -> tuple[str, dict[str, Any]]:
    """A word processor's quotes are taken for plain ones, if the file makes no sense otherwise."""
    text = read_text(path, LONGEST_FILE)
    try:
        return text, tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError):
        return (plain := text.translate(_QUOTES)), tomllib.loads(plain)


def _keys(path: Path, known: list[str]) -> dict[str, Any]:
    try:
        return known_keys(_parsed(path)[1], known)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise BadInput(f"{path} is not valid TOML: {one_line(error)}") from None
    except BadInput as error:
        raise BadInput(str(error) if str(path) in str(error) else f"{path}: {error}") from None
