"""A campaign's database. Counts are kept for each run, so that merging two is a union."""

import uuid
from enum import StrEnum

FORMAT = 2  # format 1 has the same tables, and only the JSON in their rows has fewer keys
APPLICATION_ID = 0x54534D54  # "TSMT"
DATABASE = "campaign.sqlite"
LOCK = "campaign.lock"
SCHEMA = f"""
PRAGMA journal_mode = WAL;
BEGIN;
CREATE TABLE runs (id TEXT PRIMARY KEY, seed INTEGER, seconds REAL, limit_s REAL);
CREATE TABLE counts (run TEXT, kind TEXT, name TEXT, detail TEXT, value NUMERIC,
                     PRIMARY KEY (run, kind, name, detail));
CREATE TABLE growth (run TEXT, seconds REAL, tests INTEGER, features INTEGER, passes INTEGER,
                     PRIMARY KEY (run, seconds));
CREATE TABLE findings (id TEXT PRIMARY KEY, state TEXT, details TEXT, run TEXT, seconds REAL,
                       news_of TEXT);
CREATE TABLE hits (number INTEGER PRIMARY KEY AUTOINCREMENT, stream TEXT, compiler TEXT,
                   build TEXT, strategy TEXT, pattern TEXT, test TEXT, model BLOB, input_sets BLOB);
CREATE TABLE builds (compiler TEXT PRIMARY KEY, version TEXT, signature TEXT);
CREATE TABLE streams (name TEXT, seed INTEGER, next_index INTEGER, PRIMARY KEY (name, seed));
CREATE TABLE passes (compiler TEXT, name TEXT, PRIMARY KEY (compiler, name));
CREATE TABLE coverage (stream TEXT PRIMARY KEY, kind TEXT, counts BLOB);
CREATE TABLE corpus (stream TEXT, number INTEGER, model BLOB, input_sets BLOB, details TEXT,
                     PRIMARY KEY (stream, number));
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = 1;
COMMIT;
"""
# Format 2 keeps a copy of each finding's folder. An earlier release does not mind the rest.
UPGRADE = f"""
BEGIN;
CREATE TABLE IF NOT EXISTS files (finding TEXT, name TEXT, data BLOB, PRIMARY KEY (finding, name));
CREATE TABLE IF NOT EXISTS probes (compiler TEXT, build TEXT, ids BLOB,
                                   PRIMARY KEY (compiler, build));
CREATE TABLE IF NOT EXISTS sources (compiler TEXT, build TEXT, file TEXT, path TEXT, outline BLOB,
                                    PRIMARY KEY (compiler, build, file));
CREATE TABLE IF NOT EXISTS changes (compiler TEXT, build TEXT, change BLOB,
                                    PRIMARY KEY (compiler, build));
PRAGMA user_version = {FORMAT};
COMMIT;
"""


class Count(StrEnum):
    """What a row of `counts` counts, with its name and detail."""

    VERDICT = "verdict"  # a full SPEC, a verdict
    REWRITE = "rewrite"  # a pass
    HIT = "hit"  # a finding's id
    YIELD = "yield"  # a strategy; graphs, seconds, features or findings
    TIME = "time"  # a full SPEC; compile or run
    CPU = "cpu"  # compiler, own or coordinator
    TIMED = "timed"  # a SPEC
    FOCUS = "focus"  # what --focus named; tests or fired
    INHERITED = "inherited"  # a SPEC whose baseline has the same failure
    LOST = "lost"  # a SPEC, and a node that only its baseline accepts
    JUDGED = "judged"  # a SPEC, and the signature of its build
    TRANSIENT = "transient"  # a SPEC, and the verdict of a failure that did not recur


Key = tuple[Count, str, str]


def new_run() -> str:
    """An id that no run on another machine has."""
    return uuid.uuid4().hex[:16]
