"""A campaign's folder and its database, for those who only read them or mark findings."""

import json
import sqlite3
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from graphgen.errors import BadInput
from tensorsmith.finding import Finding, State

FORMAT = 1
APPLICATION_ID = 0x54534D54  # "TSMT"
DATABASE = "campaign.sqlite"
SCHEMA = f"""
PRAGMA journal_mode = WAL;
BEGIN;
CREATE TABLE runs (seed INTEGER, seconds REAL, compiler_s REAL, own_s REAL);
CREATE TABLE streams (name TEXT, seed INTEGER, next_index INTEGER, PRIMARY KEY (name, seed));
CREATE TABLE verdicts (backend TEXT, verdict TEXT, count INTEGER, PRIMARY KEY (backend, verdict));
CREATE TABLE rewrites (name TEXT PRIMARY KEY, count INTEGER);
CREATE TABLE hits (number INTEGER PRIMARY KEY AUTOINCREMENT, stream TEXT, test TEXT,
                   model BLOB, input_sets BLOB, strategy TEXT, pattern TEXT);
CREATE TABLE passes (compiler TEXT, name TEXT, PRIMARY KEY (compiler, name));
CREATE TABLE coverage (stream TEXT PRIMARY KEY, counts BLOB);
CREATE TABLE corpus (stream TEXT, number INTEGER, model BLOB, input_sets BLOB, details TEXT,
                     PRIMARY KEY (stream, number));
CREATE TABLE growth (seconds REAL, tests INTEGER, features INTEGER, passes INTEGER);
CREATE TABLE yields (strategy TEXT PRIMARY KEY, graphs INTEGER, seconds REAL, features INTEGER,
                     findings INTEGER);
CREATE TABLE findings (id TEXT PRIMARY KEY, count INTEGER, state TEXT, details TEXT);
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT};
COMMIT;
"""


@dataclass(frozen=True)
class Status:
    by_backend: dict[str, Counter[str]]  # verdicts, by full SPEC
    rewrites: dict[str, int]
    findings: int  # that are open
    untriaged: int
    seconds: float
    compiler_s: float  # CPU time, as in `Usage`
    own_s: float

    @property
    def verdicts(self) -> Counter[str]:
        return sum(self.by_backend.values(), Counter())

    @property
    def tests(self) -> int:
        return self.verdicts.total()


@dataclass(frozen=True)
class Reach:
    """What feedback has to show. Each row is keyed by its table's columns."""

    unreached: dict[str, list[str]]  # by compiler: the passes that changed no graph
    growth: list[dict[str, float]]
    strategies: dict[str, dict[str, float]]
    corpus: int


class Campaign:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        if not (folder / DATABASE).is_file():
            reason = "is not a campaign" if folder.exists() else "does not exist"
            raise BadInput(f"{folder} {reason}; `tensorsmith fuzz --out DIR` makes one")
        try:
            self._db = sqlite3.connect(folder / DATABASE, timeout=60)
            (application,), (version,) = (
                self._db.execute(f"PRAGMA {name}").fetchone()
                for name in ("application_id", "user_version")
            )
        except sqlite3.Error as error:
            raise BadInput(f"{folder / DATABASE} cannot be read: {error}") from None
        if application != APPLICATION_ID:
            raise BadInput(f"{folder / DATABASE} is not a campaign's database")
        if version != FORMAT:
            raise BadInput(
                f"{folder} has campaign format {version}; this tensorsmith reads {FORMAT}"
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._db.close()

    def path_of(self, finding: Finding) -> Path:
        return self.folder / "findings" / finding.id

    def read_findings(self) -> list[Finding]:
        """In the order of their discovery."""
        rows = self._db.execute("SELECT count, state, details FROM findings ORDER BY rowid")
        return [
            Finding.from_json({**json.loads(details), "count": count, "state": state})
            for count, state, details in rows
        ]

    def find(self, prefix: str) -> Finding:
        matches = [f for f in self.read_findings() if prefix and f.id.startswith(prefix.lower())]
        if len(matches) != 1:
            how_many = "several findings" if matches else "no finding"
            raise BadInput(f"{self.folder} has {how_many} whose id starts with {prefix!r}")
        return matches[0]

    def mark(self, finding: Finding, state: State) -> None:
        with self._db:
            self._db.execute("UPDATE findings SET state = ? WHERE id = ?", (state, finding.id))

    def status(self) -> Status:
        by_backend: dict[str, Counter[str]] = {}
        for backend, verdict, count in self._db.execute("SELECT * FROM verdicts ORDER BY rowid"):
            by_backend.setdefault(backend, Counter())[verdict] = count
        return Status(
            by_backend,
            dict(self._db.execute("SELECT * FROM rewrites ORDER BY count DESC, name")),
            sum(finding.is_open for finding in self.read_findings()),
            self._db.execute("SELECT count(*) FROM hits").fetchone()[0],
            *self._db.execute(
                "SELECT total(seconds), total(compiler_s), total(own_s) FROM runs"
            ).fetchone(),
        )

    def reach(self) -> Reach:
        unreached: dict[str, list[str]] = {}
        query = "SELECT * FROM passes WHERE name NOT IN (SELECT name FROM rewrites) ORDER BY name"
        for compiler, name in self._db.execute(query):
            unreached.setdefault(compiler, []).append(name)
        strategies = {row.pop("strategy"): row for row in self._rows("yields ORDER BY strategy")}
        (corpus,) = self._db.execute("SELECT count(*) FROM corpus").fetchone()
        return Reach(unreached, self._rows("growth ORDER BY rowid"), strategies, corpus)

    def _rows(self, source: str) -> list[dict[str, Any]]:
        cursor = self._db.execute(f"SELECT * FROM {source}")
        return [dict(zip((c[0] for c in cursor.description), row, strict=True)) for row in cursor]

    def last_seed(self) -> int | None:
        row = self._db.execute("SELECT seed FROM runs ORDER BY rowid DESC").fetchone()
        return row[0] if row else None
