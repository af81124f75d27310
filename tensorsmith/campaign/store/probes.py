"""The probes' part of a campaign's database. The store that owns the connection commits."""

import json
import sqlite3
import zlib
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import numpy as np

from tensorsmith.coverage.change import unpacked
from tensorsmith.coverage.lines import ChangeCoverage, FileCoverage
from tensorsmith.coverage.survey import Survey

TABLES = ("probes", "sources", "changes")
BuildKey = tuple[str, str]  # a compiler, and a digest of its source


class ProbeStore:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        query = "SELECT 1 FROM sqlite_master WHERE name = 'probes'"
        self._exists = bool(db.execute(query).fetchone())

    def begin(self, surveyed: Sequence[tuple[BuildKey, Survey, bytes]]) -> None:
        """Each build with its change. A compiler's other builds go, as their lines have moved."""
        keys = {key for key, *_ in surveyed}
        for key in set(self._sets()) - keys:
            for table in TABLES if key[0] in dict(keys) else ():
                self._db.execute(f"DELETE FROM {table} WHERE compiler = ? AND build = ?", key)
        self._db.executemany("DELETE FROM changes WHERE compiler = ? AND build = ?", keys)
        for key, survey, change in surveyed:
            rows = [(*key, *row) for row in survey.outlines]
            self._db.executemany("REPLACE INTO sources VALUES (?, ?, ?, ?, ?)", rows)
            self.add(key, survey.probes)
            if change:
                self._db.execute("REPLACE INTO changes VALUES (?, ?, ?)", (*key, change))

    def add(self, key: BuildKey, probes: Iterable[int]) -> None:
        query = "SELECT ids FROM probes WHERE compiler = ? AND build = ?"
        (before,) = self._db.execute(query, key).fetchone() or (b"",)
        ids = np.union1d(np.frombuffer(before, "<i8"), np.fromiter(probes, "<i8"))
        self._db.execute("REPLACE INTO probes VALUES (?, ?, ?)", (*key, ids.tobytes()))

    def absorb(self, other: "ProbeStore") -> None:
        for key, probes in other._sets().items():
            self.add(key, probes)
        for table in TABLES[1:]:
            for row in other._rows(table):
                marks = ", ".join("?" * len(row))
                self._db.execute(f"INSERT OR IGNORE INTO {table} VALUES ({marks})", row)

    def files(self) -> list[FileCoverage]:
        """A file that two builds have alike counts for both. Of two that differ, the later."""
        sets, outlines = self._sets(), dict[str, tuple[str, bytes, list[BuildKey]]]()
        for compiler, build, file, path, outline in self._rows("sources"):
            _, before, keys = outlines.get(file, ("", b"", []))
            outlines[file] = path, outline, [*keys * (before == outline), (compiler, build)]
        unions: dict[tuple[BuildKey, ...], Collection[int]] = {}
        files = []
        for file, (path, outline, keys) in sorted(outlines.items()):
            if (builds := tuple(keys)) not in unions:
                unions[builds] = set[int]().union(*(sets[key] for key in keys))
            parsed = json.loads(zlib.decompress(outline))
            files.append(FileCoverage.of(file, path, parsed, unions[builds]))
        return [each for each in files if each.lines]

    def change(self) -> ChangeCoverage | None:
        """None if the campaign is about none."""
        if not (rows := self._rows("changes")):
            return None
        sets, coverage = self._sets(), ChangeCoverage()
        for compiler, build, change in rows:
            coverage.add(unpacked(change), sets[compiler, build])
        return coverage

    def _sets(self) -> dict[BuildKey, set[int]]:
        rows = self._rows("probes")
        return {(name, build): set(np.frombuffer(ids, "<i8").tolist()) for name, build, ids in rows}

    def _rows(self, table: str) -> list[Any]:
        query = f"SELECT * FROM {table} ORDER BY rowid"
        return self._db.execute(query).fetchall() if self._exists else []
