"""What a job learns of a build's source before a campaign: its outlines, and what has changed."""

import zlib
from collections.abc import Collection, Iterable
from hashlib import blake2b
from typing import NamedTuple

from tensorsmith.backends.build import Build
from tensorsmith.backends.compiler import Compiler
from tensorsmith.backends.sources import Sources, source_cache
from tensorsmith.coverage.change import ChangedCode, SourceChange
from tensorsmith.coverage.differences import FileEdit
from tensorsmith.coverage.native_places import place_without_probes, places_with_probes
from tensorsmith.coverage.python_places import places_in
from tensorsmith.coverage.source_map import probed_files


class Survey(NamedTuple):
    # Each file with probes, imported or not: its name, path and outline, as compressed JSON.
    outlines: list[tuple[str, str, bytes]]
    probes: list[int]  # that the start-up has set
    digest: str  # of those files

    @classmethod
    def of(cls, sources: Sources, probes: Collection[int]) -> "Survey":
        source_cache().prune()
        digest, outlines = blake2b(digest_size=8), []
        for file, path, source, outline in probed_files(sources):
            digest.update(source or outline)
            outlines.append((file, str(path), zlib.compress(outline, 1)))
        return cls(outlines, [*probes], digest.hexdigest())


def change_of(
    edits: Iterable[FileEdit],
    sources: Sources,
    usual: Collection[int],
    build: Build,
    compiler: Compiler,
) -> SourceChange:
    """`usual` are the probes that a trivial program sets."""
    places, unseen = list[ChangedCode](), list[str]()
    passes = {name: compiler.pass_family(name) for name in (*build.passes, *build.reported_passes)}
    for edit in edits:
        if not edit.is_whole:
            places.append(place_without_probes(edit, passes))
        elif edit.file in sources.native:
            places += places_with_probes(edit, sources.native[edit.file][1], usual)
        elif not sources.has_probes(edit.file):
            unseen.append(edit.file)
        else:
            try:
                places += places_in(edit, usual)
            except (SyntaxError, RecursionError):  # the build's Python may be newer than ours
                unseen.append(edit.file)
    return SourceChange(places, unseen)
