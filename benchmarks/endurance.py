"""Campaigns that last: flat memory, sudden deaths, and a million tests."""

import json
import math
import os
import shutil
import sqlite3
import statistics
import time
import uuid
from contextlib import closing
from pathlib import Path
from random import Random

import numpy as np
import psutil

from benchmarks.command import metered, run, started, status, tree_bytes, usual_campaign
from benchmarks.figure import Figure, Figures, Setting
from tensorsmith.campaign.store.reader import Campaign, is_campaign
from tensorsmith.graphgen.onnx.files.reading import read_case

RUNS_IN = {"runs": "id", "counts": "run", "growth": "run", "findings": "run"}


def memory(setting: Setting) -> Figures:
    """Thirty minutes on ONNX Runtime with one job. Memory is the proportional set size of all its
    processes, as the median of a minute. The first five minutes, rich in triage, are left out."""
    minute_s, folder = setting.scaled(60), setting.new_folder("memory")
    seconds = 30 * minute_s
    flags = ("--jobs=1", f"--seed={setting.seed + 1}", f"--time={seconds}", f"--out={folder}")
    sizes, start = [], time.monotonic()
    with started("fuzz", "--backend=onnxruntime", *flags) as campaign:
        while campaign.poll() is None and (at := (time.monotonic() - start) / minute_s) < 30:
            sizes.append((at, tree_bytes(campaign) >> 20))
            time.sleep(minute_s / 10)
    early, late = (
        statistics.median(size for at, size in sizes if end - 1 <= at < end) for end in (5, 30)
    )
    yield Figure("memory in the last minute", f"{late:.0f} MiB", f"in the fifth: {early:.0f} MiB")
    growth = status(folder)["coverage"]
    minutes, tests = [p["seconds"] / minute_s for p in growth], [p["tests"] for p in growth]
    first, _, last = np.diff(np.interp([5, 15, 20, 30], minutes, tests)) / (10 * minute_s)
    yield Figure("tests a second, minutes 20 to 30", f"{last:.0f}", f"5 to 15: {first:.0f}")


def kills(setting: Setting) -> Figures:
    """A campaign with two jobs gets `kill -9` at a random moment, and is resumed. It survives if
    its database is sound, no finding, count or corpus entry is lost, and no process is left."""
    rng, tag, folder = Random(0), uuid.uuid4().hex, setting.new_folder("kills")
    flags = ("--backend=onnxruntime", "--jobs=2", "--seed=1", "--time=1h", f"--out={folder}")
    count, survived, before = setting.scaled(20), 0, _state(folder)
    for _ in range(count):
        with started("fuzz", *flags, env=os.environ | {"KILLS_TAG": tag}) as campaign:
            time.sleep(rng.uniform(1, 12))
            has_resumed, seen = campaign.poll() is None, _state(folder)
            campaign.kill()
        is_gone, after = _all_end(tag), _state(folder)
        is_kept = all(a <= b <= c for a, b, c in zip(before, seen, after, strict=True))  # type: ignore[operator]
        survived, before = survived + (has_resumed and is_gone and is_kept), after
    yield Figure("kills survived", f"{survived} of {count}")


def _all_end(tag: str) -> bool:
    tagged = [
        process
        for process in psutil.process_iter(["environ"])
        if (process.info["environ"] or {}).get("KILLS_TAG") == tag
    ]
    return not psutil.wait_procs(tagged, timeout=5)[1]


def _state(folder: Path) -> tuple[set[str], int, int]:
    """Its findings, tests and corpus. Raises if anything in it is broken."""
    if not is_campaign(folder):
        return set(), 0, 0
    with Campaign(folder) as campaign:
        assert campaign.db.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        for path in map(campaign.path_of, findings := campaign.read_findings()):
            read_case(path)
            assert all((path / name).stat().st_size for name in ("repro.py", "issue.md"))
            json.loads((path / "finding.json").read_text())
        return {f.id for f in findings}, campaign.status().tests, campaign.reach().corpus


def large_campaign(setting: Setting) -> Figures:
    """Copies of a real campaign, each as other runs with other findings, are merged until they
    hold a million tests."""
    real, scratch = usual_campaign(setting), setting.new_folder("large")
    count = math.ceil(setting.scaled(10**6) / status(real)["tests"])
    copies = [_disguised(real, scratch / f"-{number}") for number in range(count)]
    (merged,) = run("merge", *copies, "--out", scratch / "all")
    for command in (["status"], ["report", f"--out={scratch}/report.html"]):
        with metered() as small:
            run(*command, real)
        with metered() as large:
            run(*command, scratch / "all")
        what = f"`{command[0]}` on {merged['tests']:,} tests and {merged['findings']:,} findings"
        yield Figure(what, f"{large.wall_s:.1f} s", f"on one copy: {small.wall_s:.1f} s")


def _disguised(campaign: Path, copy: Path) -> Path:
    shutil.copytree(campaign, copy)
    mark = {"mark": copy.name}
    with closing(sqlite3.connect(copy / "campaign.sqlite")) as db, db:
        for table, column in RUNS_IN.items():
            db.execute(f"UPDATE {table} SET {column} = {column} || :mark", mark)
        db.execute("UPDATE counts SET name = name || :mark WHERE kind = 'hit'", mark)
        renamed = "id = id || :mark, details = json_set(details, '$.id', id || :mark)"
        db.execute(f"UPDATE findings SET {renamed}", mark)
    for path in list(copy.glob("findings/*")):
        path.rename(path.with_name(path.name + copy.name))
    return copy
