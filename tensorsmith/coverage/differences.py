"""The files that differ between two builds, or that a diff names."""

import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

from unidiff import Hunk, PatchedFile, PatchSet, UnidiffParseError

from tensorsmith.backends.sources import Sources
from tensorsmith.coverage.change import TEST_FILE
from tensorsmith.graphgen.disk import one_line, read_text
from tensorsmith.graphgen.errors import BadInput

DIFF_BYTES = 64 << 20
NATIVE = re.compile(r"\.(c|cc|cpp|cxx|cu|cuh|h|hh|hpp|inc|mlir|rs|td)$", re.IGNORECASE)


class FileEdit(NamedTuple):
    file: str
    old: Sequence[str]  # its lines
    new: Sequence[str]
    is_whole: bool = True  # or else these are only a diff's hunks

    def hunks(self) -> Iterator[tuple[range, range]]:
        """The numbers of the old lines, and of those in their place."""
        matcher = SequenceMatcher(None, [*map(str.rstrip, self.old)], [*map(str.rstrip, self.new)])
        for kind, old, old_end, new, new_end in matcher.get_opcodes():
            if kind != "equal":
                yield range(old + 1, old_end + 1), range(new + 1, new_end + 1)


def between_builds(build: Sources, baseline: Sources) -> Iterator[FileEdit]:
    """Of their Python files. Two users' back ends are one file, whatever they are called."""
    for file, path in build.files.items():
        before = baseline.files.get(baseline.main if file == build.main else file)
        is_same = before and (before.samefile(path) or before.read_bytes() == path.read_bytes())
        if not is_same and (file == build.main or not TEST_FILE.search(file)):
            edit = FileEdit(file, _lines(before) if before else [], _lines(path))
            yield from [edit] * (edit.old != edit.new)


def read_diff(path: Path) -> str:
    text = read_text(path, DIFF_BYTES)
    try:
        files = PatchSet(text)
    except UnidiffParseError as error:
        raise BadInput(f"--diff {path} is no unified diff: {one_line(error)}") from None
    if not any(files):
        raise BadInput(f"--diff {path} changes no line. It takes what `git diff` prints")
    return text


def in_a_diff(diff: str, build: Sources) -> Iterator[FileEdit]:
    """Those of the build's files that it names, and each native file that may be in the build."""
    known = build.files | {file: path for file, (path, _) in build.native.items()}
    for patched in (each for each in PatchSet(diff) if each and not each.is_removed_file):
        name = patched.path.strip('"')
        file = _file_named(name, known)
        if TEST_FILE.search(file or name) and file != build.main:
            continue
        if file and known[file].is_file():
            yield _undone(file, _lines(known[file]), patched)
        elif NATIVE.search(name):
            old = [line for hunk in patched for line in _texts(hunk, is_new=False)]
            new = [x for hunk in patched for x in (hunk.section_header, *_texts(hunk, is_new=True))]
            yield FileEdit(name, old, new, is_whole=False)


def _file_named(name: str, known: Mapping[str, Path]) -> str | None:
    """A diff's paths may start above a package, as `python/tvm` does, or else inside it."""
    parts = name.split("/")
    for start in range(len(parts)):
        if (file := "/".join(parts[start:])) in known:
            return file
    inner = [file for file, path in known.items() if str(path).endswith(f"/{name}")]
    return inner[0] if len(inner) == 1 else None


def _undone(file: str, new: Sequence[str], patched: PatchedFile) -> FileEdit:
    """A hunk may have moved, as it does when a branch is merged."""
    old, done, bare = list[str](), 0, [line.rstrip() for line in new]
    for hunk in patched:
        wanted = [line.rstrip() for line in _texts(hunk, is_new=True)]
        stated = hunk.target_start - bool(wanted)
        starts = sorted(range(done, len(new) + 1), key=lambda start: abs(start - stated))
        start = next((at for at in starts if bare[at : at + len(wanted)] == wanted), None)
        if start is None:
            raise BadInput(
                f"the build's {file} lacks the lines that --diff puts at line {hunk.target_start}. "
                "Give the diff that leads to this build"
            )
        old += [*new[done:start], *_texts(hunk, is_new=False)]
        done = start + len(wanted)
    return FileEdit(file, [*old, *new[done:]], new)


def _texts(hunk: Hunk, is_new: bool) -> list[str]:
    lines = hunk.target_lines() if is_new else hunk.source_lines()
    return [line.value.removesuffix("\n").removeprefix("\ufeff") for line in lines]


def _lines(path: Path) -> list[str]:
    return path.read_text("utf-8-sig", errors="replace").split("\n")
