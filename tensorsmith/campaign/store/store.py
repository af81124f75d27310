"""What a run writes to its campaign. Each batch and each finding is one transaction."""

import json
import time
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from tensorsmith.backends.build import Build
from tensorsmith.campaign.job.usage import Usage
from tensorsmith.campaign.plan import Hit, Plan, Report, Target
from tensorsmith.campaign.store.feedback import FeedbackStore, Topic
from tensorsmith.campaign.store.reader import Statistics
from tensorsmith.campaign.store.schema import Count, Key
from tensorsmith.campaign.store.writer import Writer
from tensorsmith.execute.serialisation import dump_result, load_result
from tensorsmith.feedback.guide import Guide
from tensorsmith.feedback.messages import Origin
from tensorsmith.finding import Finding, State, Triaged
from tensorsmith.graphgen.disk import Files
from tensorsmith.oracles.verdict import Kind
from tensorsmith.triage.dedup.identity import Identity
from tensorsmith.triage.dedup.known import is_listed

FAULT_LOG = "faults.log"
FAULT_LOG_BYTES = 1 << 20
_ADD = """INSERT INTO counts VALUES (?, ?, ?, ?, ?)
          ON CONFLICT (run, kind, name, detail) DO UPDATE SET value = value + excluded.value"""


class Store(Writer):
    def __init__(self, folder: Path, plan: Plan) -> None:
        super().__init__(folder, plan.run)
        self.feedback = FeedbackStore(self.db)
        self.plan, self._started, self._cpu_s = plan, time.monotonic(), time.process_time()
        self._pending: dict[Key, float] = defaultdict(int)  # goes with the next transaction

    def begin(self) -> None:
        with self.db:
            row = (self.run, self.plan.seed, self.plan.seconds)
            self.db.execute("INSERT INTO runs VALUES (?, ?, 0, ?)", row)
        if self.plan.known is not None:
            for finding in self.read_findings():
                if finding.state in (State.OPEN, State.KNOWN):
                    self.mark(finding, self._state_of(finding))
        self.findings = {finding.id: finding for finding in self.read_findings()}
        self._lost = self.restore_folders()
        self.tests = self.earlier_tests = self.status().tests

    @property
    def seconds(self) -> float:
        """Of this run."""
        return time.monotonic() - self._started

    def forget_the_start_up(self) -> None:
        """The coordinator's CPU time is meant to show what each further test costs it."""
        self._cpu_s = time.process_time()

    def status(self) -> Statistics:
        with self._transaction():  # which brings the time up to date
            pass
        return super().status()

    def known(self, but: State | None = None) -> tuple[Finding, ...]:
        """The findings that a hit may be a repeat of. One whose case is lost is triaged anew."""
        return tuple(f for f in self.findings.values() if f.state != but and f.id not in self._lost)

    def has_judged(self, target: Target) -> bool:
        """Whether a test has been judged on its present build."""
        if judged := self._counts(Count.JUDGED):
            return bool(judged.get(str(target.spec), Counter())[target.signature])
        # Format 1 did not count those.
        is_same = target.signature in (self.signature(target.spec.compiler) or "").split()
        return is_same and any(Kind(verdict).is_judged for verdict in self.status().verdicts)

    def next_index(self, stream: str) -> int:
        query = "SELECT next_index FROM streams WHERE name = ? AND seed = ?"
        return self._one(query, stream, self.plan.seed) or 0

    def record(self, target: Target, next_index: int, report: Report) -> None:
        stream, where = str(target.spec), (target.spec.compiler, target.signature)
        with self._transaction():
            row = (stream, self.plan.seed, next_index)
            self.db.execute("REPLACE INTO streams VALUES (?, ?, ?)", row)
            self.db.executemany(
                "INSERT INTO hits VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
                [(stream, *where, *origin, *dump_result(hit)) for hit, origin in report.hits],
            )
            for key, value in report.all_counts():
                self._pending[key] += value
            for id_, _ in report.duplicates:
                self._count(id_)
        self.tests += report.verdicts.total()

    def adopt_hits(self, targets: Sequence[Target]) -> None:
        """Those of a SPEC that is no longer in use go to another build of their compiler."""
        streams = [str(target.spec) for target in targets]
        unused = f"stream NOT IN ({', '.join('?' * len(streams))})"
        with self.db:
            for target in targets:
                self.db.execute(
                    f"UPDATE hits SET stream = ?, build = '' WHERE compiler = ? AND {unused}",
                    (str(target.spec), target.spec.compiler, *streams),
                )

    def hits(self, stream: str, but: Collection[int] = ()) -> Iterator[Hit]:
        """Those that await triage, oldest first."""
        query = "SELECT number, build FROM hits WHERE stream = ?"
        for number, build in self.db.execute(query, (stream,)).fetchall():
            if number not in but:
                query = "SELECT test, model, input_sets FROM hits WHERE number = ?"
                yield Hit(number, load_result(*self.db.execute(query, (number,)).fetchone()), build)

    def recognised(self, triaged: Triaged) -> Triaged:
        """Another job may have filed the same bug meanwhile, by another of its symptoms."""
        new = triaged.finding
        if new.id in self.findings:
            return triaged
        same = Identity([new.id], new.aliases, new.former_ids).among(self.known(State.UNTESTABLE))
        return Triaged(same) if same else triaged

    def settle(self, hit: int, finding: Finding, files: Files | None = None) -> Origin | None:
        """The hit is this finding. If that is a new bug, gives where the hit's graph came from."""
        origin = None
        with self._transaction():
            if finding.id not in self.findings:
                assert files is not None
                self._add(finding, files)
                if not finding.is_apart:
                    query = "SELECT strategy, pattern FROM hits WHERE number = ?"
                    origin = Origin(*self.db.execute(query, (hit,)).fetchone())
                    self._pending[Count.YIELD, origin.strategy, "findings"] += 1
            elif files:
                self._renew(finding, files)
            else:
                self._add_aliases(finding)
            self._count(finding.id)
            self.db.execute("DELETE FROM hits WHERE number = ?", (hit,))
        return origin

    def discard(self, hit: int) -> None:
        with self._transaction():
            self.db.execute("DELETE FROM hits WHERE number = ?", (hit,))

    def restate(self, finding: Finding, state: State) -> None:
        """What a replay showed. The user's own marks stand."""
        with self._transaction():
            if state is State.OPEN:
                self._reopen(finding.id, State.FIXED, State.INHERITED, State.UNTESTABLE)
            else:
                query = "UPDATE findings SET state = ? WHERE id = ? AND state != ?"
                self.db.execute(query, (state, finding.id, State.IGNORED))
        self.findings = {finding.id: finding for finding in self.read_findings()}

    def focus_counts(self) -> Counter[str]:
        """Of this run; or of all, if the campaign already had its tests."""
        query = """SELECT detail, sum(value) FROM counts WHERE kind = ? AND name = ? AND run LIKE ?
                   GROUP BY detail"""
        name = self.plan.focus and self.plan.focus.name
        run = self.run if self.tests > self.earlier_tests else "%"
        return Counter(dict(self.db.execute(query, (Count.FOCUS, name, run)).fetchall()))

    def signature(self, compiler: str) -> str | None:
        """Of the builds that this compiler's findings were last seen or replayed on."""
        found: str | None = self._one("SELECT signature FROM builds WHERE compiler = ?", compiler)
        return found

    def sign(self, compiler: str, version: str, signature: str) -> None:
        with self.db:
            self.db.execute("REPLACE INTO builds VALUES (?, ?, ?)", (compiler, version, signature))

    def remember(self, guides: Mapping[Topic, Guide]) -> None:
        features = sum(guide.coverage.reached for guide in guides.values())
        with self._transaction():
            self.feedback.save(guides)
            point = (round(self.seconds, 1), self.tests - self.earlier_tests, features)
            row = (self.run, *point, len(self._counts(Count.REWRITE)))
            self.db.execute("REPLACE INTO growth VALUES (?, ?, ?, ?, ?)", row)

    def seen_in(self, build: Build, ids: Iterable[str]) -> None:
        """A hit shows that a build has the bug, even if the reduced case did not."""
        for id_ in ids:
            finding = self.findings[id_]
            if (builds := finding.builds_with(build)) != finding.builds:
                with self.db:
                    self._update(replace(finding, builds=builds))

    def charge(self, usage: Usage) -> None:
        self._pending[Count.CPU, "compiler", ""] += usage.compiler_s
        self._pending[Count.CPU, "own", ""] += usage.own_s

    def log_faults(self, faults: Sequence[str]) -> None:
        if faults:
            with (self.folder / FAULT_LOG).open("a", encoding="utf-8") as log:
                log.writelines(f"{fault}\n" for fault in faults if log.tell() < FAULT_LOG_BYTES)

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with self.db:
            yield
            before, self._cpu_s = self._cpu_s, time.process_time()
            self._pending[Count.CPU, "coordinator", ""] += self._cpu_s - before
            self.db.executemany(_ADD, [(self.run, *key, n) for key, n in self._pending.items()])
            self._pending.clear()
            self.db.execute("UPDATE runs SET seconds = ? WHERE id = ?", (self.seconds, self.run))

    def _add(self, finding: Finding, files: Files) -> None:
        self.keep_folder(finding, files)
        state = self._state_of(finding) if finding.state == State.OPEN else finding.state
        self.findings[finding.id] = replace(finding, count=0, state=state)
        row = (finding.id, state, json.dumps(finding.to_json()), self.run, self.seconds, self.run)
        self.db.execute("INSERT INTO findings VALUES (?, ?, ?, ?, ?, ?)", row)

    def _renew(self, finding: Finding, files: Files) -> None:
        """A case that was lost, or that the baseline could not run, gives way to this one."""
        old = self.findings[finding.id]
        is_better = old.state == State.UNTESTABLE and finding.state == State.OPEN
        if is_better or old.id in self._lost:
            self.keep_folder(finding, files)
            self._lost.discard(old.id)
            state = self._state_of(finding) if is_better else old.state
            self._update(replace(finding, count=old.count, state=state))
            self._reopen(old.id, *[State.UNTESTABLE] * is_better)

    def _add_aliases(self, finding: Finding) -> None:
        old = self.findings[finding.id]
        aliases = tuple(dict.fromkeys([*old.aliases, *finding.aliases]))
        former = tuple(dict.fromkeys([*old.former_ids, *finding.former_ids]))
        if (new := replace(old, aliases=aliases, former_ids=former)) != old:
            self._update(new)

    def _update(self, finding: Finding) -> None:
        self.findings[finding.id] = finding
        row = (json.dumps(finding.to_json()), finding.id)
        self.db.execute("UPDATE findings SET details = ? WHERE id = ?", row)

    def _state_of(self, finding: Finding) -> State:
        return State.KNOWN if is_listed(finding, self.plan.known or ()) else State.OPEN

    def _count(self, id_: str) -> None:
        finding = self.findings[id_]
        self.findings[id_] = replace(finding, count=finding.count + 1)
        self._pending[Count.HIT, id_, ""] += 1
        self._reopen(id_, State.FIXED)

    def _reopen(self, id_: str, *states: State) -> None:
        self.db.executemany(
            "UPDATE findings SET state = ?, news_of = ? WHERE id = ? AND state = ?",
            [(self._state_of(self.findings[id_]), self.run, id_, state) for state in states],
        )
