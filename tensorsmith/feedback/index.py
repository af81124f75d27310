"""The index: for each probe of a compiler, a small program that sets it. It is in the cache."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from hashlib import blake2b

from tensorsmith.backends.cache import cache_folder
from tensorsmith.backends.probes.outline import BLOCK_BITS
from tensorsmith.feedback.messages import Draw, Entry, NearProgram

SCHEMA = """
CREATE TABLE IF NOT EXISTS programs (id INTEGER PRIMARY KEY, model BLOB, input_sets BLOB,
                                     format TEXT, level TEXT, seed TEXT);
CREATE TABLE IF NOT EXISTS probes (probe INTEGER PRIMARY KEY, program INTEGER, nodes INTEGER);
"""
_KEEP = """INSERT INTO probes VALUES (?, ?, ?) ON CONFLICT (probe)
           DO UPDATE SET program = excluded.program, nodes = excluded.nodes
           WHERE excluded.nodes <= nodes"""
_FIND = """SELECT DISTINCT id, nodes, model, input_sets, format, level, seed
           FROM probes JOIN programs ON program = id
           WHERE probe >= ? AND probe < ? ORDER BY nodes"""
UNUSABLE = (OSError, sqlite3.DatabaseError)  # a campaign then searches
MOST_PROGRAMS = 5000  # beyond which the largest go


class ProbeIndex:
    def __init__(self, compiler: str) -> None:
        name = blake2b(compiler.encode(errors="replace"), digest_size=8).hexdigest()
        self._path = cache_folder() / "index-1" / f"{name}.sqlite"

    def add(self, firsts: Iterable[tuple[NearProgram, Sequence[int]]]) -> None:
        with suppress(*UNUSABLE), self._opened() as db:
            for (entry, draw, _), probes in firsts:
                row = (entry.model, entry.input_sets, entry.format, *draw)
                id_ = db.execute("INSERT INTO programs VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid
                db.executemany(_KEEP, [(probe, id_, entry.nodes) for probe in probes])
            kept = "SELECT DISTINCT program FROM probes ORDER BY nodes LIMIT ?"
            db.execute(f"DELETE FROM programs WHERE id NOT IN ({kept})", (MOST_PROGRAMS,))
            db.execute("DELETE FROM probes WHERE program NOT IN (SELECT id FROM programs)")

    def running(self, functions: Iterable[int]) -> dict[int, list[NearProgram]]:
        """For each function, by its first probe: the programs that took its branches."""
        found: dict[int, list[NearProgram]] = {}
        programs: dict[int, NearProgram] = {}
        with suppress(*UNUSABLE), self._opened() as db:
            for entry in functions:
                rows = db.execute(_FIND, (entry, entry + (1 << BLOCK_BITS)))
                for id_, nodes, model, inputs, format, *draw in rows:
                    its = NearProgram(Entry(model, inputs, nodes=nodes, format=format), Draw(*draw))
                    found.setdefault(entry, []).append(programs.setdefault(id_, its))
        return found

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self._path)) as db, db:
            db.executescript(SCHEMA)
            yield db
