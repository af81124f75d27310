"""Does a campaign survive `kill -9` at random moments?

python -m benchmarks.kills [KILLS]

After each kill, the database must be sound, every finding seen before must be there with its whole
folder, the counts and the corpus must not have shrunk, and no process may be left.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

import psutil

from graphgen.files.reading import read_case
from tensorsmith.campaign.folder import Campaign, is_campaign


def survivors(tag):
    return [
        process
        for process in psutil.process_iter(["environ", "status"])
        if (process.info["environ"] or {}).get("KILLS_TAG") == tag
        and process.info["status"] != psutil.STATUS_ZOMBIE
    ]


def state(folder):
    if not is_campaign(folder):
        return set(), 0, 0
    with Campaign(folder) as campaign:
        assert campaign.db.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        for path in map(campaign.path_of, findings := campaign.read_findings()):
            read_case(path)
            assert all((path / name).stat().st_size for name in ("repro.py", "issue.md"))
            json.loads((path / "finding.json").read_text())
        return {f.id for f in findings}, campaign.status().tests, campaign.reach().corpus


def main():
    kills, rng, tag = int((sys.argv[1:] or [20])[0]), random.Random(0), uuid.uuid4().hex
    with tempfile.TemporaryDirectory() as scratch:
        folder, before = Path(scratch, "campaign"), (set(), 0, 0)
        command = [sys.executable, "-m", "tensorsmith", "fuzz", "--backend", "onnxruntime"]
        command += ["--jobs", "2", "--seed", "1", "--time", "1h", "--out", folder]
        for _ in range(kills):
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            with subprocess.Popen(command, env=os.environ | {"KILLS_TAG": tag}, **quiet) as process:
                time.sleep(rng.uniform(1, 12))
                assert process.poll() is None, "it did not resume"
                seen = state(folder)
                process.kill()
            deadline = time.monotonic() + 5
            while survivors(tag):
                assert time.monotonic() < deadline, f"left behind: {survivors(tag)}"
                time.sleep(0.1)
            after = state(folder)
            assert all(a <= b <= c for a, b, c in zip(before, seen, after, strict=True))
            before = after
        ids, tests, corpus = before
        print(f"{kills} kills: {len(ids)} findings, {tests} tests and {corpus} corpus entries kept")


if __name__ == "__main__":
    main()
