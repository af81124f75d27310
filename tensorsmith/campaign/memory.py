"""Feedback's part of a campaign's database. The store that owns the connection commits."""

import json
import sqlite3
import zlib
from collections.abc import Mapping

from backends.build import Build
from tensorsmith.feedback.coverage import Coverage
from tensorsmith.feedback.guide import Guide
from tensorsmith.feedback.messages import Entry, Origin, Yield
from tensorsmith.finding import frozen

_ADD_YIELD = """
INSERT INTO yields VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
    graphs = graphs + excluded.graphs, seconds = seconds + excluded.seconds,
    features = features + excluded.features, findings = findings + excluded.findings
"""


class Memory:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def recall(self, stream: str) -> tuple[Coverage, dict[int, Entry]]:
        row = self._db.execute("SELECT counts FROM coverage WHERE stream = ?", (stream,)).fetchone()
        query = "SELECT number, model, input_sets, details FROM corpus WHERE stream = ?"
        entries = {
            number: Entry(model, input_sets, *frozen(json.loads(details)))
            for number, model, input_sets, details in self._db.execute(query, (stream,))
        }
        return Coverage(zlib.decompress(row[0]) if row else None), entries

    def save(self, guides: Mapping[str, Guide], seconds: float, tests: int) -> None:
        """Coverage and corpus go together, so that no feature is known without its graph."""
        db = self._db
        for stream, guide in guides.items():
            counts = zlib.compress(guide.coverage.counts.tobytes(), 1)
            db.execute("REPLACE INTO coverage VALUES (?, ?)", (stream, counts))
            for number, entry in guide.corpus.unsaved.items():
                db.execute("DELETE FROM corpus WHERE stream = ? AND number = ?", (stream, number))
                if entry is not None:
                    row = (stream, number, *entry[:2], json.dumps(entry[2:]))
                    db.execute("INSERT INTO corpus VALUES (?, ?, ?, ?, ?)", row)
            guide.corpus.unsaved.clear()
        features = sum(guide.coverage.reached for guide in guides.values())
        query = "INSERT INTO growth SELECT ?, ?, ?, count(*) FROM rewrites"
        db.execute(query, (round(seconds, 1), tests, features))

    def note_passes(self, build: Build) -> None:
        rows = [(build.name, name) for name in build.reported_passes]
        self._db.executemany("REPLACE INTO passes VALUES (?, ?)", rows)

    def count_yields(self, yields: Mapping[Origin, Yield]) -> None:
        rows = [(o.strategy, y.graphs, y.seconds, y.features, 0) for o, y in yields.items()]
        self._db.executemany(_ADD_YIELD, rows)

    def count_finding(self, origin: Origin) -> None:
        self._db.execute(_ADD_YIELD, (origin.strategy, 0, 0, 0, 1))
