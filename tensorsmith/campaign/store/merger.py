"""Joining campaigns. What two of them share, from a common ancestor, counts once."""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np

from tensorsmith.campaign.store.feedback import FeedbackStore
from tensorsmith.campaign.store.placing import other_id, renamed
from tensorsmith.campaign.store.probes import ProbeStore
from tensorsmith.campaign.store.reader import Campaign
from tensorsmith.campaign.store.schema import Count
from tensorsmith.campaign.store.writer import Writer
from tensorsmith.feedback.corpus import Corpus
from tensorsmith.finding import Finding, State
from tensorsmith.graphgen.disk import Files
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.triage.repro.folder import edited_in
from tensorsmith.variants import is_ignored_with, joined_notes

# Each table's columns, and what happens to a row that is there already.
UNIONS = {
    "runs": (4, "(id) DO UPDATE SET seconds = max(seconds, excluded.seconds)"),
    "counts": (5, "(run, kind, name, detail) DO UPDATE SET value = max(value, excluded.value)"),
    "streams": (3, "(name, seed) DO UPDATE SET next_index = max(next_index, excluded.next_index)"),
    "growth": (5, "DO NOTHING"),
    "passes": (2, "DO NOTHING"),
    "builds": (3, "(compiler) DO UPDATE SET signature = '' WHERE signature != excluded.signature"),
}

GRAVITY = (State.OPEN, State.KNOWN, State.IGNORED, State.INHERITED, State.UNTESTABLE, State.FIXED)


class Merger(Writer):
    """A merge is a run with no tests, so `findings --new` shows what it brought."""

    def __init__(self, folder: Path, run: str) -> None:
        super().__init__(folder, run)
        self._findings = {finding.id: finding for finding in self.read_findings()}
        self._marks = {id_: finding.state for id_, finding in self._findings.items()}  # its own

    def absorb(self, source: Campaign) -> None:
        source.db.execute("BEGIN")  # one view of a campaign that is still running
        with self.db:
            ids = {theirs.id: self._take(theirs, source) for theirs in source.read_findings()}
            for table, (width, on_conflict) in UNIONS.items():
                rows = source.db.execute(f"SELECT * FROM {table} ORDER BY rowid")
                marks = ", ".join("?" * width)
                self.db.executemany(
                    f"INSERT INTO {table} VALUES ({marks}) ON CONFLICT {on_conflict}",
                    (_under(ids, *row) if table == "counts" else row for row in rows),
                )
            self._copy_hits(source)
            self._join_feedback(source)
            ProbeStore(self.db).absorb(ProbeStore(source.db))
            self.db.execute("REPLACE INTO runs VALUES (?, NULL, 0, NULL)", (self.run,))
            self._note_the_joint_reach()

    def _note_the_joint_reach(self) -> None:
        """The last point of the growth curves is the union, which no single run has seen."""
        feedback = FeedbackStore(self.db)
        features = sum(feedback.recall(topic)[0].reached for topic in feedback.topics())
        row = (self.run, features, len(self._counts(Count.REWRITE)))
        self.db.execute("REPLACE INTO growth VALUES (?, 0, 0, ?, ?)", row)

    def _take(self, theirs: Finding, source: Campaign) -> str:
        """Gives its id here. Of two states the graver holds, in whichever order they come."""
        if (namesake := self._findings.get(theirs.id)) is None:
            own = (f for f in self._findings.values() if self._marks.get(f.id) == f.state)
            if theirs.state == State.OPEN and is_ignored_with(theirs, own):
                theirs = replace(theirs, state=State.IGNORED)
            return self._copy(theirs, source, theirs.id)
        earlier = self._findings.get(other_id(theirs, ()))  # as which another merge took it
        for ours in filter(None, [earlier, namesake]):
            if ours.state == theirs.state:
                return self._join(ours.with_signatures(theirs.signatures), theirs.note)
            if self._keeps_its_mark(ours, theirs, source):
                return self._join(ours, theirs.note)
        graver, other = sorted([namesake, theirs], key=lambda f: GRAVITY.index(State(f.state)))
        is_another = _is_another_bug(other, graver)
        if self._marks.get(namesake.id) == State.IGNORED or (is_another and other is theirs):
            return self._copy(theirs, source, other_id(theirs, self._findings))
        if is_another:
            self._move(namesake, other_id(namesake, self._findings))
            return self._copy(theirs, source, theirs.id)
        if graver is namesake:
            return self._join(namesake, theirs.note)
        # A case that the baseline fails on, or that passes, does not show the graver bug.
        self.keep_folder(theirs, self._files_with_edits(namesake, theirs, source))
        query = "UPDATE findings SET state = ?, news_of = ? WHERE id = ?"
        self.db.execute(query, (theirs.state, self.run, theirs.id))
        return self._join(replace(theirs, note=namesake.note), theirs.note)

    def _keeps_its_mark(self, ours: Finding, theirs: Finding, source: Campaign) -> bool:
        """Only a mark that --out had before: ignored, or fixed and not hit since."""
        if self._marks.get(ours.id) != ours.state:
            return False
        if ours.state == State.IGNORED:
            return not _is_another_bug(theirs, ours) or theirs.state != State.OPEN
        query = "SELECT run, value FROM counts WHERE kind = ? AND name = ?"
        before = dict(self.db.execute(query, (Count.HIT, ours.id)).fetchall())
        hits = source.db.execute(query, (Count.HIT, theirs.id))
        return ours.state == State.FIXED and all(n <= before.get(run, 0) for run, n in hits)

    def _files_with_edits(self, ours: Finding, theirs: Finding, source: Campaign) -> Files:
        """Theirs, beside what the user has added to ours or changed in it."""
        own, files = self.files_of(ours), self._files_of(theirs, source)
        rows = self.db.execute("SELECT name FROM files WHERE finding = ?", (ours.id,))
        added = own.keys() - {name for (name,) in rows}
        edited = {
            name.replace(".", ".edited."): own[name] for name in edited_in(self.path_of(ours))
        }
        return {**{name: own[name] for name in added}, **edited, **files}

    def _join(self, finding: Finding, note: str) -> str:
        note = joined_notes([finding.note, note])
        finding = self._findings[finding.id] = replace(finding, note=note)
        self.update(finding)
        if finding.note:
            self.set_note(finding, finding.note)
        return finding.id

    def _files_of(self, finding: Finding, source: Campaign) -> Files:
        if not (files := source.files_of(finding)):
            raise BadInput(f"{source.path_of(finding)} is missing, and cannot be merged")
        return files

    def _copy(self, finding: Finding, source: Campaign, id_: str) -> str:
        files, query = (
            self._files_of(finding, source),
            "SELECT run, seconds FROM findings WHERE id = ?",
        )
        when = source.db.execute(query, (finding.id,)).fetchone()
        if id_ != finding.id:
            finding, files = renamed(finding, files, id_)
        self.keep_folder(finding, files)
        row = (id_, finding.state, json.dumps(finding.to_json()), *when, self.run)
        self.db.execute("INSERT INTO findings VALUES (?, ?, ?, ?, ?, ?)", row)
        return self._join(finding, "")

    def _move(self, ours: Finding, id_: str) -> None:
        """Out of the way of a graver bug that has the same id."""
        self._copy(ours, self, id_)
        self.set_note(ours, "")
        self.db.execute("DELETE FROM findings WHERE id = ?", (ours.id,))
        query = "UPDATE counts SET name = ? WHERE kind = ? AND name = ?"
        self.db.execute(query, (id_, Count.HIT, ours.id))

    def _copy_hits(self, source: Campaign) -> None:
        for _, *row in source.db.execute("SELECT * FROM hits"):
            if not self._one("SELECT 1 FROM hits WHERE test = ? AND model = ?", *row[-3:-1]):
                self.db.execute("INSERT INTO hits VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", row)

    def _join_feedback(self, source: Campaign) -> None:
        ours, theirs = FeedbackStore(self.db), FeedbackStore(source.db)
        for topic in theirs.topics():
            (coverage, entries), (other, others) = ours.recall(topic), theirs.recall(topic)
            corpus = Corpus(coverage, entries, Random(0))
            newcomers = [e for e in others.values() if not coverage.counts[list(e.firsts)].all()]
            coverage.counts = np.maximum(coverage.counts, other.counts)
            corpus.add(newcomers)
            ours.keep(topic, coverage, corpus.unsaved)


def _is_another_bug(finding: Finding, other: Finding) -> bool:
    """Whether its signatures show that it is more than the other, which has its id."""
    if finding.state in (State.UNTESTABLE, State.FIXED) or not (
        finding.signatures and other.signatures
    ):
        return False
    return not finding.is_covered_by(other.signatures)


def _under(
    ids: Mapping[str, str], run: str, kind: str, name: str, *rest: object
) -> tuple[object, ...]:
    """A row of counts, with its finding's id as it is here."""
    return run, kind, ids.get(name, name) if kind == Count.HIT else name, *rest
