"""Feedback's part of a campaign's database. The store that owns the connection commits."""

import json
import sqlite3
import zlib
from collections.abc import Collection, Mapping
from typing import NamedTuple

from pydantic import TypeAdapter

from tensorsmith.backends.build import Build
from tensorsmith.feedback.coverage import Coverage
from tensorsmith.feedback.guide import Guide
from tensorsmith.feedback.messages import Entry

ENTRY = TypeAdapter(Entry)


class Topic(NamedTuple):
    """What a coverage table and its corpus are about."""

    stream: str
    kind: str  # the same for every build of a compiler


class FeedbackStore:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def topics(self) -> list[Topic]:
        return [Topic(*row) for row in self._db.execute("SELECT stream, kind FROM coverage")]

    def inherit(self, topic: Topic, in_use: Collection[Topic]) -> None:
        """A new build starts from what an earlier one of its kind has left."""
        stored = self.topics()
        left = [other for other in stored if other.kind == topic.kind and other not in in_use]
        for table in ("coverage", "corpus") if left and topic not in stored else ():
            query = f"UPDATE {table} SET stream = ? WHERE stream = ?"
            self._db.execute(query, (topic.stream, left[-1].stream))

    def recall(self, topic: Topic) -> tuple[Coverage, dict[int, Entry]]:
        query = "SELECT counts FROM coverage WHERE stream = ?"
        row = self._db.execute(query, (topic.stream,)).fetchone()
        query = "SELECT number, model, input_sets, details FROM corpus WHERE stream = ?"
        entries = {
            number: ENTRY.validate_python((model, input_sets, *json.loads(details)))
            for number, model, input_sets, details in self._db.execute(query, (topic.stream,))
        }
        return Coverage(zlib.decompress(row[0]) if row else None), entries

    def save(self, guides: Mapping[Topic, Guide]) -> None:
        for topic, guide in guides.items():
            self.keep(topic, guide.coverage, guide.corpus.unsaved)
            guide.corpus.unsaved.clear()

    def keep(self, topic: Topic, coverage: Coverage, entries: Mapping[int, Entry | None]) -> None:
        """Coverage and corpus go together, so that no feature is known without its graph."""
        db, counts = self._db, zlib.compress(coverage.counts.tobytes(), 1)
        db.execute("REPLACE INTO coverage VALUES (?, ?, ?)", (*topic, counts))
        for number, entry in entries.items():
            db.execute("DELETE FROM corpus WHERE stream = ? AND number = ?", (topic.stream, number))
            if entry is not None:
                row = (topic.stream, number, *entry[:2], json.dumps(entry[2:]))
                db.execute("INSERT INTO corpus VALUES (?, ?, ?, ?, ?)", row)

    def note_passes(self, build: Build) -> None:
        rows = [(build.name, name) for name in build.reported_passes]
        self._db.executemany("REPLACE INTO passes VALUES (?, ?)", rows)
