"""Joining campaigns. What two of them share, from a common ancestor, counts once."""

from random import Random

import numpy as np

from tensorsmith.campaign.store.feedback import FeedbackStore
from tensorsmith.campaign.store.reader import Campaign
from tensorsmith.campaign.store.writer import Writer
from tensorsmith.feedback.corpus import Corpus
from tensorsmith.finding import Finding, State
from tensorsmith.graphgen.errors import BadInput

JOINT = "; "  # between the notes that two campaigns have on one finding
# Each table's columns, and what happens to a row that is there already.
UNIONS = {
    "runs": (4, "(id) DO UPDATE SET seconds = max(seconds, excluded.seconds)"),
    "counts": (5, "(run, kind, name, detail) DO UPDATE SET value = max(value, excluded.value)"),
    "streams": (3, "(name, seed) DO UPDATE SET next_index = max(next_index, excluded.next_index)"),
    "growth": (5, "DO NOTHING"),
    "passes": (2, "DO NOTHING"),
    "builds": (3, "(compiler) DO UPDATE SET signature = '' WHERE signature != excluded.signature"),
}


class Merger(Writer):
    """A merge is a run with no tests, so `findings --new` shows what it brought."""

    def absorb(self, source: Campaign) -> None:
        source.db.execute("BEGIN")  # one view of a campaign that is still running
        with self.db:
            before = {finding.id: finding for finding in self.read_findings()}
            for table, (width, on_conflict) in UNIONS.items():
                marks = ", ".join("?" * width)
                self.db.executemany(
                    f"INSERT INTO {table} VALUES ({marks}) ON CONFLICT {on_conflict}",
                    source.db.execute(f"SELECT * FROM {table} ORDER BY rowid"),
                )
            hits = self.hit_counts()
            for finding in source.read_findings():
                if (ours := before.get(finding.id)) is None:
                    self._copy(finding, source)
                elif ours.state == State.FIXED and finding.is_open and hits[ours.id] > ours.count:
                    query = "UPDATE findings SET state = ?, news_of = ? WHERE id = ?"
                    self.db.execute(query, (State.OPEN, self.run, ours.id))
                notes = [
                    note for f in filter(None, [ours, finding]) for note in f.note.split(JOINT)
                ]
                if finding.note:
                    self.set_note(finding, JOINT.join(dict.fromkeys(filter(None, notes))))
            self._copy_hits(source)
            self._join_feedback(source)
            self.db.execute("REPLACE INTO runs VALUES (?, NULL, 0, NULL)", (self.run,))

    def _copy(self, finding: Finding, source: Campaign) -> None:
        if not (files := source.files_of(finding)):
            raise BadInput(f"{source.path_of(finding)} is missing, and cannot be merged")
        self.keep_folder(finding, files)
        query = "SELECT id, state, details, run, seconds FROM findings WHERE id = ?"
        row = source.db.execute(query, (finding.id,)).fetchone()
        self.db.execute("INSERT INTO findings VALUES (?, ?, ?, ?, ?, ?)", (*row, self.run))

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
