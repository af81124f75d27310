"""A campaign's folder and its database, for those who only read them or mark findings."""

import errno
import fcntl
import json
import os
import sqlite3
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple, Self

from tensorsmith.campaign.store.probes import ProbeStore
from tensorsmith.campaign.store.schema import APPLICATION_ID, DATABASE, FORMAT, LOCK, Count
from tensorsmith.coverage.lines import ChangeCoverage, FileCoverage
from tensorsmith.finding import DESCRIPTION, Finding, State
from tensorsmith.graphgen.disk import Files, write_folder
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.program import Program
from tensorsmith.variants import as_one, by_cause

YIELDS = ("graphs", "seconds", "features", "findings")
Counts = dict[str, Counter[str]]  # by name, then by detail


class Discovery(NamedTuple):
    seconds: float  # into the campaign
    finding: Finding


@dataclass(frozen=True)
class Statistics:
    counts: dict[Count, Counts]
    discoveries: list[Discovery]  # of the findings that are held against this build
    untriaged: int
    seconds: float
    features: int
    is_running: bool
    seconds_left: float | None

    @property
    def by_backend(self) -> Counts:
        """Verdicts, by full SPEC."""
        return self.counts[Count.VERDICT]

    @property
    def verdicts(self) -> Counter[str]:
        return sum(self.by_backend.values(), Counter())

    @property
    def tests(self) -> int:
        return self.verdicts.total()

    @property
    def findings(self) -> int:
        return sum(finding.is_open for _, finding in self.discoveries)

    @property
    def has_found(self) -> bool:
        return bool(self.findings or self.untriaged)

    @property
    def rewrites(self) -> dict[str, int]:
        return dict(self.totals(Count.REWRITE).most_common())

    @property
    def quiet_s(self) -> float | None:
        """Since the last new finding."""
        return self.seconds - self.discoveries[-1].seconds if self.discoveries else None

    def totals(self, kind: Count) -> Counter[str]:
        return Counter({name: details.total() for name, details in self.counts[kind].items()})


@dataclass(frozen=True)
class FeedbackTotals:
    """What feedback has to show."""

    unreached: dict[str, list[str]]  # by compiler: the passes that changed no graph
    growth: list[dict[str, float]]  # seconds, tests, features and passes
    strategies: dict[str, dict[str, float]]
    corpus: int


@lru_cache(maxsize=4096)  # a live display asks for the same findings every second
def _parsed(details: str) -> Finding:
    return Finding.from_json(json.loads(details))


def _by_cause(discoveries: Sequence[Discovery]) -> list[Discovery]:
    times = {finding.id: seconds for seconds, finding in discoveries}
    groups = by_cause(finding for _, finding in discoveries)
    found = (Discovery(min(times[each.id] for each in its), as_one(its)) for its in groups)
    return sorted(found, key=lambda discovery: discovery.seconds)


def is_campaign(folder: Path) -> bool:
    return (folder / DATABASE).is_file()


def is_running(folder: Path) -> bool:
    try:
        with (folder / LOCK).open() as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


@contextmanager
def plain_failures(folder: Path) -> Iterator[None]:
    """A full or failing disk is no fault of ours, and what was committed is safe."""
    advice = "Make room, and the same command goes on from there."
    try:
        yield
    except sqlite3.Error as error:
        name = getattr(error, "sqlite_errorname", "")
        if name.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
            raise BadInput(f"cannot write to {folder}: {error}. {advice}") from None
        if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_CANTOPEN", "SQLITE_READ")):
            raise BadInput(f"{folder / DATABASE} cannot be used: {error}") from None
        raise
    except OSError as error:
        is_its_own = Path(error.filename or folder).resolve().is_relative_to(folder.resolve())
        if is_its_own and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise BadInput(f"cannot write to {folder}: {error.strerror}. {advice}") from None
        raise


class Campaign:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        if not is_campaign(folder):
            reason = "is not a campaign" if folder.exists() else "does not exist"
            raise BadInput(f"{folder} {reason}; `tensorsmith fuzz --out DIR` makes one")
        with plain_failures(folder):
            self.db = self._connect()
            query = "SELECT * FROM pragma_application_id, pragma_user_version"
            application, version = self.db.execute(query).fetchone()
        if application != APPLICATION_ID:
            raise BadInput(f"{folder / DATABASE} is not a campaign's database")
        if not 1 <= version <= FORMAT:
            raise BadInput(
                f"{folder} has campaign format {version}; this tensorsmith reads {FORMAT}"
            )

    def _connect(self) -> sqlite3.Connection:
        """Even to read, SQLite makes files beside a database, unless it is known not to change."""
        path = self.folder / DATABASE
        is_sealed = not os.access(self.folder, os.W_OK) and not Path(f"{path}-wal").exists()
        db = sqlite3.connect(path.as_uri() + "?immutable=1" * is_sealed, timeout=60, uri=True)
        try:
            db.execute("PRAGMA user_version")
        except sqlite3.OperationalError:
            # On a full disk the log's index cannot be made. A sole user keeps that in memory.
            db.close()
            db = sqlite3.connect(path, timeout=60)
            db.execute("PRAGMA locking_mode = EXCLUSIVE")
        return db

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self.db.close()
        if isinstance(error, sqlite3.Error | OSError):
            with plain_failures(self.folder):
                raise error

    def path_of(self, finding: Finding) -> Path:
        return self.folder / "findings" / finding.id

    def case_of(self, finding: Finding) -> Program | None:
        """None if its folder is gone."""
        with suppress(BadInput):
            return finding.check.read(self.path_of(finding))
        return None

    def files_of(self, finding: Finding) -> Files:
        """Its folder, with whatever is missing taken from the database. Format 1 has no copy."""
        folder, files = self.path_of(finding), {}
        if self._has("files"):
            rows = self.db.execute("SELECT name, data FROM files WHERE finding = ?", (finding.id,))
            files = {name: zlib.decompress(data) for name, data in rows}
        if any(not (folder / name).resolve().is_relative_to(folder.resolve()) for name in files):
            raise BadInput(f"{self.folder / DATABASE} names a file outside {folder}")
        present = (path for path in folder.rglob("*") if path.is_file() and not path.is_symlink())
        return files | {str(path.relative_to(folder)): path.read_bytes() for path in present}

    def restore_folders(self) -> set[str]:
        """Write those that are missing, where that can be done. Gives the ids of the rest."""
        lost = set()
        for finding in self.read_findings():
            folder = self.path_of(finding)
            names = [DESCRIPTION, "repro.py", *["issue.md"] * (not finding.is_apart)]
            if not all((folder / name).is_file() for name in names):
                with suppress(OSError):
                    if files := self.files_of(finding):
                        write_folder(folder, files)
                lost.update([] if (folder / DESCRIPTION).is_file() else [finding.id])
        return lost

    def require_whole(self) -> None:
        with plain_failures(self.folder):
            if (verdict := self._one("SELECT * FROM pragma_quick_check")) != "ok":
                raise BadInput(f"{self.folder / DATABASE} is damaged: {verdict.splitlines()[-1]}")

    def read_findings(self) -> list[Finding]:
        """With each variant by itself, in the order of their discovery."""
        return [finding for _, finding in self._discoveries()]

    def read_causes(self) -> list[Finding]:
        """One finding for each, with its variants."""
        return [finding for _, finding in _by_cause(self._discoveries())]

    def with_variants(self, finding: Finding) -> list[Finding]:
        """All that have its cause, the gravest first."""
        groups = by_cause(self.read_findings())
        return next(group for group in groups if finding.id in (each.id for each in group))

    def hit_counts(self) -> Counter[str]:
        return Counter({id_: its.total() for id_, its in self._counts(Count.HIT).items()})

    def _discoveries(self) -> list[Discovery]:
        rows = self.db.execute("SELECT id, state, details, run, seconds FROM findings").fetchall()
        hits, starts, found = self.hit_counts(), self._starts(), []
        notes = dict(self.db.execute("SELECT * FROM notes")) if self._has("notes") else {}
        for id_, state, details, run, at in rows:
            changing = {"count": hits[id_], "state": state, "note": notes.get(id_, "")}
            found.append(Discovery(starts[run] + at, replace(_parsed(details), **changing)))
        return sorted(found, key=lambda discovery: discovery.seconds)

    def news(self) -> set[str]:
        """The findings and variants that the last run added or brought back."""
        last = "SELECT id FROM runs ORDER BY rowid DESC LIMIT 1"
        rows = self.db.execute(f"SELECT id FROM findings WHERE news_of = ({last})")
        return {id_ for (id_,) in rows}

    def find(self, prefix: str) -> Finding:
        findings, start = self.read_findings() if prefix else [], prefix.lower()
        matches = [f for f in findings if f.id.startswith(start)] or [
            f for f in findings if any(id_.startswith(start) for id_ in (*f.aliases, *f.former_ids))
        ]
        if len(matches) != 1:
            how_many = "several findings" if matches else "no finding"
            raise BadInput(f"{self.folder} has {how_many} whose id starts with {prefix!r}")
        return matches[0]

    def mark(self, finding: Finding, state: State) -> None:
        with self.db:
            self.db.execute("UPDATE findings SET state = ? WHERE id = ?", (state, finding.id))

    def set_note(self, finding: Finding, note: str) -> None:
        """The caller commits. An earlier release does not mind the table."""
        self.db.execute("CREATE TABLE IF NOT EXISTS notes (finding TEXT PRIMARY KEY, note TEXT)")
        self.db.execute("REPLACE INTO notes VALUES (?, ?)", (finding.id, note))

    def status(self) -> Statistics:
        discoveries = [
            each
            for each in _by_cause(self._discoveries())
            if not each.finding.is_apart and each.finding.state != State.INHERITED
        ]
        running = is_running(self.folder)
        left = self._one("SELECT max(limit_s - seconds, 0) FROM runs ORDER BY rowid DESC")
        return Statistics(
            {kind: self._counts(kind) for kind in Count},
            discoveries,
            self._one("SELECT count(*) FROM hits"),
            self._one("SELECT total(seconds) FROM runs"),
            self._one("SELECT features FROM growth ORDER BY rowid DESC") or 0,
            running,
            left if running else None,
        )

    def reach(self) -> FeedbackTotals:
        unreached: dict[str, list[str]] = {}
        reached = self._counts(Count.REWRITE)
        for compiler, name in self.db.execute("SELECT * FROM passes ORDER BY name"):
            if name not in reached:
                unreached.setdefault(compiler, []).append(name)
        strategies = {
            name: {
                column: float(row[column]) if column == "seconds" else row[column]
                for column in YIELDS
            }
            for name, row in sorted(self._counts(Count.YIELD).items())
        }
        corpus = self._one("SELECT count(*) FROM corpus")
        return FeedbackTotals(unreached, self._growth(), strategies, corpus)

    def change(self) -> ChangeCoverage | None:
        """A refusal is no test of a line, unless it has become a finding."""
        if change := ProbeStore(self.db).change():
            found = {line for f in self.read_findings() if f.is_open for line in f.changed}
            change.lines |= {key: True for key in change.lines if "{}:{}".format(*key) in found}
        return change

    def coverage(self) -> list[FileCoverage]:
        return ProbeStore(self.db).files()

    def versions(self) -> dict[str, str]:
        return dict(self.db.execute("SELECT compiler, version FROM builds ORDER BY compiler"))

    def last_seed(self) -> int | None:
        seed: int | None = self._one("SELECT seed FROM runs WHERE seed >= 0 ORDER BY rowid DESC")
        return seed

    def _growth(self) -> list[dict[str, float]]:
        rows = self.db.execute("SELECT * FROM growth").fetchall()
        starts = self._starts()
        query = "SELECT run, sum(value) FROM counts WHERE kind = ? GROUP BY run"
        tests = Counter(dict(self.db.execute(query, (Count.VERDICT,)).fetchall()))
        before = dict(
            zip(starts, accumulate((tests[run] for run in starts), initial=0), strict=False)
        )
        points = sorted(
            (round(starts[run] + seconds, 1), before[run] + count, *rest)
            for run, seconds, count, *rest in rows
        )
        return [
            dict(zip(("seconds", "tests", "features", "passes"), p, strict=True)) for p in points
        ]

    def _starts(self) -> dict[str, float]:
        """How far into the campaign each run began, if they are laid end to end."""
        runs = dict(self.db.execute("SELECT id, seconds FROM runs ORDER BY rowid").fetchall())
        return dict(zip(runs, accumulate(runs.values(), initial=0.0), strict=False))

    def _counts(self, kind: Count) -> Counts:
        query = """SELECT name, detail, sum(value) FROM counts WHERE kind = ?
                   GROUP BY name, detail ORDER BY min(rowid)"""
        counts: Counts = {}
        for name, detail, value in self.db.execute(query, (kind,)):
            counts.setdefault(name, Counter())[detail] = value
        return counts

    def _has(self, table: str) -> bool:
        return bool(self._one("SELECT 1 FROM sqlite_master WHERE name = ?", table))

    def _one(self, query: str, *values: object) -> Any:
        return (self.db.execute(f"{query} LIMIT 1", values).fetchone() or [None])[0]
