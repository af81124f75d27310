"""The writing side of a campaign's folder. Each batch and each finding is one transaction."""

import fcntl
import json
import sqlite3
import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import asdict, replace
from pathlib import Path

from backends.build import Build
from backends.outcome import Outcome, Status
from backends.spec import Spec
from graphgen.errors import BadInput
from graphgen.files.disk import Files, write_folder
from graphgen.files.writing import pack, unpack
from oracles.verdict import Aspect, Evidence, Kind, Verdict
from tensorsmith.campaign.folder import DATABASE, SCHEMA, Campaign
from tensorsmith.campaign.memory import Memory
from tensorsmith.campaign.plan import Plan, Report
from tensorsmith.campaign.usage import Usage
from tensorsmith.feedback.guide import Guide
from tensorsmith.feedback.messages import Origin
from tensorsmith.finding import Finding, State, frozen
from tensorsmith.trial import Result

LOCK = "campaign.lock"
FAULT_LOG = "faults.log"
FAULT_LOG_BYTES = 1 << 20


def require_usable(folder: Path) -> None:
    """A campaign goes into a folder that is new, empty, or already one."""
    if folder.exists() and not folder.is_dir():
        raise BadInput(f"{folder} is a file; --out must be a new folder, or a campaign to resume")
    names = {path.name for path in folder.iterdir()} if folder.exists() else set()
    if DATABASE not in names and not all(name.startswith((LOCK, DATABASE)) for name in names):
        raise BadInput(f"{folder} holds other files; --out must be empty, or a campaign to resume")


class Store(Campaign):
    def __init__(self, folder: Path, plan: Plan) -> None:
        require_usable(folder)
        folder.mkdir(parents=True, exist_ok=True)
        self._lock = (folder / LOCK).open("w")
        try:
            fcntl.lockf(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            raise BadInput(f"another `tensorsmith fuzz` is running in {folder}") from None
        if not (folder / DATABASE).exists():
            _create_database(folder / DATABASE)
        super().__init__(folder)
        self.memory = Memory(self._db)
        self._db.execute("PRAGMA synchronous = NORMAL")
        self._known, self._started = plan.known, time.monotonic()
        with self._db:
            self._run = self._db.execute(
                "INSERT INTO runs VALUES (?, 0, 0, 0)", (plan.seed,)
            ).lastrowid
        if plan.known is not None:
            for finding in self.read_findings():
                if finding.state in (State.OPEN, State.KNOWN):
                    self.mark(finding, self._state_of(finding))
        self.findings = {finding.id: finding for finding in self.read_findings()}
        self.tests = self.status().tests

    def __exit__(self, *_: object) -> None:
        super().__exit__()
        self._lock.close()

    def next_index(self, stream: str, seed: int) -> int:
        query = "SELECT next_index FROM streams WHERE name = ? AND seed = ?"
        return (self._db.execute(query, (stream, seed)).fetchone() or [0])[0]

    def record(self, stream: str, seed: int, next_index: int, report: Report) -> None:
        add = "ON CONFLICT DO UPDATE SET count = count + excluded.count"
        with self._db as db:
            db.execute("REPLACE INTO streams VALUES (?, ?, ?)", (stream, seed, next_index))
            db.executemany(
                f"INSERT INTO verdicts VALUES (?, ?, ?) {add}",
                [(*key, count) for key, count in report.verdicts.items()],
            )
            db.executemany(f"INSERT INTO rewrites VALUES (?, ?) {add}", report.rewrites.items())
            db.executemany(
                "INSERT INTO hits VALUES (NULL, ?, ?, ?, ?, ?, ?)",
                [(stream, _encoded(hit), *pack(hit.case), *origin) for hit, origin in report.hits],
            )
            self.memory.count_yields(report.harvest.yields)
            for id_, _ in report.repeats:
                self._count(id_)
            self._note_the_time()
        self.tests += report.verdicts.total()

    def hits(self, stream: str, but: Collection[int] = ()) -> Iterator[tuple[int, Result]]:
        """Those that await triage, oldest first."""
        numbers = self._db.execute("SELECT number FROM hits WHERE stream = ?", (stream,)).fetchall()
        for (number,) in numbers:
            if number not in but:
                query = "SELECT test, model, input_sets FROM hits WHERE number = ?"
                yield number, _decoded(*self._db.execute(query, (number,)).fetchone())

    def settle(self, hit: int, finding: Finding, files: Files | None = None) -> Origin | None:
        """The hit is this finding. If that is a new bug, gives where the hit's graph came from."""
        origin = None
        with self._db as db:
            if finding.id not in self.findings:
                assert files is not None
                write_folder(self.path_of(finding), files)
                self.findings[finding.id] = replace(finding, count=0)
                row = (finding.id, self._state_of(finding), json.dumps(asdict(finding)))
                db.execute("INSERT INTO findings VALUES (?, 0, ?, ?)", row)
                if not finding.is_apart:
                    query = "SELECT strategy, pattern FROM hits WHERE number = ?"
                    origin = Origin(*db.execute(query, (hit,)).fetchone())
                    self.memory.count_finding(origin)
            self._count(finding.id)
            db.execute("DELETE FROM hits WHERE number = ?", (hit,))
            self._note_the_time()
        return origin

    def remember(self, guides: Mapping[str, Guide]) -> None:
        with self._db:
            self._note_the_time()
            self.memory.save(guides, self.status().seconds, self.tests)

    def seen_in(self, build: Build, ids: Iterable[str]) -> None:
        """A hit shows that a build has the bug, even if the reduced case did not."""
        for id_ in ids:
            finding = self.findings[id_]
            if (builds := finding.builds_with(build)) != finding.builds:
                self.findings[id_] = finding = replace(finding, builds=builds)
                with self._db as db:
                    row = (json.dumps(asdict(finding)), id_)
                    db.execute("UPDATE findings SET details = ? WHERE id = ?", row)

    def charge(self, usage: Usage) -> None:
        """It is committed with the batch or the finding that follows."""
        query = "UPDATE runs SET compiler_s = compiler_s + ?, own_s = own_s + ? WHERE rowid = ?"
        self._db.execute(query, (usage.compiler_s, usage.own_s, self._run))

    def log_faults(self, faults: Sequence[str]) -> None:
        if faults:
            with (self.folder / FAULT_LOG).open("a", encoding="utf-8") as log:
                log.writelines(f"{fault}\n" for fault in faults if log.tell() < FAULT_LOG_BYTES)

    def _state_of(self, finding: Finding) -> State:
        return State.KNOWN if finding.id in (self._known or ()) else State.OPEN

    def _count(self, id_: str) -> None:
        finding = self.findings[id_]
        self.findings[id_] = replace(finding, count=finding.count + 1)
        self._db.execute(
            "UPDATE findings SET count = count + 1, state = iif(state = ?, ?, state) WHERE id = ?",
            (State.FIXED, self._state_of(finding), id_),
        )

    def _note_the_time(self) -> None:
        seconds = time.monotonic() - self._started
        self._db.execute("UPDATE runs SET seconds = ? WHERE rowid = ?", (seconds, self._run))


def _create_database(path: Path) -> None:
    draft = path.with_name(f"{path.name}.new")
    for leftover in path.parent.glob(f"{path.name}*"):
        leftover.unlink()
    with closing(sqlite3.connect(draft)) as db:
        db.executescript(SCHEMA)
    draft.rename(path)


def _encoded(hit: Result) -> str:
    return json.dumps({k: v for k, v in vars(hit).items() if k != "case"}, default=asdict)


def _decoded(text: str, model: bytes, input_sets: bytes) -> Result:
    test = json.loads(text, object_hook=lambda d: {k: frozen(v) for k, v in d.items()})
    outcome, verdict = test.pop("outcome"), test.pop("verdict")
    if evidence := verdict["evidence"]:
        verdict["evidence"] = Evidence(**evidence | {"aspect": Aspect(evidence["aspect"])})
    return Result(
        unpack(model, input_sets),
        Spec(**test.pop("spec")),
        Outcome(**outcome | {"status": Status(outcome["status"])}),
        Verdict(**verdict | {"kind": Kind(verdict["kind"])}),
        **test,
    )
