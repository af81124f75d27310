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
from tensorsmith.campaign.store.placing import other_id, renamed, same_bug
from tensorsmith.campaign.store.probes import BuildKey, ProbeStore
from tensorsmith.campaign.store.reader import Statistics
from tensorsmith.campaign.store.schema import Count, Key
from tensorsmith.campaign.store.writer import Writer
from tensorsmith.execute.serialisation import dump_result, load_result
from tensorsmith.feedback.guide import Guide
from tensorsmith.feedback.messages import Origin, Strategy
from tensorsmith.finding import Finding, State, Triaged
from tensorsmith.graphgen.disk import Files
from tensorsmith.migrations import ids as old
from tensorsmith.oracles.verdict import Kind
from tensorsmith.variants import is_ignored_with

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

    def begin(self, targets: Sequence[Target]) -> None:
        with self.db:
            row = (self.run, self.plan.seed, self.plan.seconds)
            self.db.execute("INSERT INTO runs VALUES (?, ?, 0, ?)", row)
            surveyed = [(t, t.survey) for t in targets if t.survey]
            self._builds = {
                t.spec: (t.spec.compiler, t.build.fingerprint + s.digest) for t, s in surveyed
            }
            ProbeStore(self.db).begin([(self._builds[t.spec], s, t.change) for t, s in surveyed])
        self._probes: dict[BuildKey, list[int]] = defaultdict(list)  # go with the next save
        self.known_bugs = self.plan.known.without({n for each in targets for n in each.stale})
        self._lost = self.restore_folders()
        findings = self.read_findings()
        self._has_scheme_1 = old.has_scheme_1(self.known_bugs.bare_ids) or any(
            map(old.may_be_of_scheme_1, findings)
        )
        # Only this run's file makes a finding known.
        for finding in (f for f in findings if f.state in (State.OPEN, State.KNOWN)):
            if self._has_scheme_1 and (case := self.case_of(finding)):
                with self.db:
                    self.update(finding := old.with_former_ids(finding, case))
            self.mark(finding, self._state_of(finding))
        self.findings = {finding.id: finding for finding in self.read_findings()}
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

    def known(self) -> tuple[Finding, ...]:
        """The findings that a hit may be a repeat of. One whose case is lost is triaged anew."""
        return tuple(f for f in self.findings.values() if f.id not in self._lost)

    def has_judged(self, target: Target) -> bool:
        """Whether a test has been judged on its present build."""
        if judged := self._counts(Count.JUDGED):
            return bool(judged.get(str(target.spec), Counter())[target.signature])
        # Format 1 did not count those.
        is_same = target.signature in (self.signature(target.spec.compiler) or "").split()
        return is_same and any(Kind(verdict).is_judged for verdict in self.status().verdicts)

    def has_had_seeds(self) -> bool:
        """Then its corpus may hold mutants of a user's own models."""
        return Strategy.SEED in self._counts(Count.YIELD)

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
            ids: dict[str, str] = {}  # the batch did not know under which its new ones would go
            for triaged in report.inherited:
                own = triaged.finding.id
                if triaged.files is None:
                    triaged = Triaged(replace(triaged.finding, id=ids.get(own, own)))
                ids[own] = self._file(triaged)
            # A duplicate may be of one of those, and the report's later readers look it up too.
            report.duplicates = [(self._count(ids.get(x, x)), its) for x, its in report.duplicates]
            for id_, signature in report.widened:
                self._update(self.findings[ids.get(id_, id_)].with_signatures([signature]))
        self.tests += report.verdicts.total()
        if report.feedback.probes and target.spec in self._builds:
            self._probes[self._builds[target.spec]] += report.feedback.probes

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

    def settle(self, hit: int, triaged: Triaged) -> tuple[str, Origin | None]:
        """Gives the hit's finding and, if that is a new bug, where the hit's graph came from."""
        origin, before = None, len(self.findings)
        with self._transaction():
            id_ = self._file(triaged)
            if len(self.findings) > before and not triaged.finding.is_apart:
                query = "SELECT strategy, pattern FROM hits WHERE number = ?"
                origin = Origin(*self.db.execute(query, (hit,)).fetchone())
                self._pending[Count.YIELD, origin.strategy, "findings"] += 1
            self.db.execute("DELETE FROM hits WHERE number = ?", (hit,))
        return id_, origin

    def discard(self, hit: int) -> None:
        with self._transaction():
            self.db.execute("DELETE FROM hits WHERE number = ?", (hit,))

    def restate(self, finding: Finding, state: State) -> None:
        """What a replay showed. The user's own marks stand."""
        with self._transaction():
            now = self._one("SELECT state FROM findings WHERE id = ?", finding.id)
            if state is not State.OPEN:
                query = "UPDATE findings SET state = ? WHERE id = ? AND state != ?"
                self.db.execute(query, (state, finding.id, State.IGNORED))
            elif now in (State.FIXED, State.INHERITED, State.UNTESTABLE):
                self._restate(finding.id, self._state_of(self.findings[finding.id]))
        self.findings = {finding.id: finding for finding in self.read_findings()}

    def narrow(self, finding: Finding) -> None:
        """To the signatures that a replay has left it."""
        with self._transaction():
            self._update(now := replace(self.findings[finding.id], signatures=finding.signatures))
            if now.state == State.OPEN and self._state_of(now) is State.KNOWN:
                self._restate(now.id, State.KNOWN)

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
            while self._probes:
                ProbeStore(self.db).add(*self._probes.popitem())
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

    def _file(self, triaged: Triaged) -> str:
        """Count a hit of this finding. Another job may have filed the same bug meanwhile."""
        new, files = triaged.finding, triaged.files
        if files is None:
            return self._count(self._join(self.findings[new.id], new))
        if self._has_scheme_1 and triaged.program:
            new = old.with_former_ids(new, triaged.program)
        if new.state == State.OPEN:
            new = replace(new, state=self._state_of(new))
        namesake = self.findings.get(new.id)
        if namesake and self._gives_way(namesake, new):
            return self._count(self._renew(namesake, new, files))
        if same := same_bug(new, self.known(), self.case_of):
            if same.state == State.FIXED:
                self._restate(same.id, State(new.state))
            return self._count(self._join(self.findings[same.id], new))
        if new.state == State.OPEN and is_ignored_with(new, self.findings.values()):
            new = replace(new, state=State.IGNORED)
        if namesake:
            new, files = renamed(new, files, other_id(new, self.findings))
        self.keep_folder(new, files)
        self.findings[new.id] = replace(new, count=0)
        row = (new.id, new.state, json.dumps(new.to_json()), self.run, self.seconds, self.run)
        self.db.execute("INSERT INTO findings VALUES (?, ?, ?, ?, ?, ?)", row)
        return self._count(new.id)

    def _gives_way(self, namesake: Finding, new: Finding) -> bool:
        """If its case was lost, or the baseline could not run it."""
        is_better = namesake.state == State.UNTESTABLE and new.state in (State.OPEN, State.KNOWN)
        return is_better or namesake.id in self._lost

    def _renew(self, before: Finding, new: Finding, files: Files) -> str:
        self.keep_folder(new, files)
        self._lost.discard(before.id)
        self._update(replace(new, count=before.count, state=before.state))
        if before.state not in (new.state, State.IGNORED):
            self._restate(before.id, State(new.state))
        return before.id

    def _join(self, same: Finding, new: Finding) -> str:
        ids = dict.fromkeys([*same.aliases, new.id, *new.aliases])
        joined = replace(same, aliases=tuple(id_ for id_ in ids if id_ != same.id))
        if (joined := joined.with_signatures(new.signatures)) != same:
            self._update(joined)
        if same.state == State.KNOWN and self._state_of(joined) is State.OPEN:
            self._restate(same.id, State.OPEN)
        return same.id

    def _update(self, finding: Finding) -> None:
        self.findings[finding.id] = finding
        self.update(finding)

    def _state_of(self, finding: Finding) -> State:
        is_known = self.known_bugs.covers(finding) or self.known_bugs.names(finding)
        return State.KNOWN if is_known else State.OPEN

    def _count(self, id_: str) -> str:
        finding = self.findings[id_]
        self.findings[id_] = replace(finding, count=finding.count + 1)
        self._pending[Count.HIT, id_, ""] += 1
        if finding.state == State.FIXED:  # by a replay that ended while the hit was on its way
            self._restate(id_, self._state_of(finding))
        return id_

    def _restate(self, id_: str, state: State) -> None:
        """As news of this run."""
        query = "UPDATE findings SET state = ?, news_of = ? WHERE id = ?"
        self.db.execute(query, (state, self.run, id_))
        self.findings[id_] = replace(self.findings[id_], state=state)
