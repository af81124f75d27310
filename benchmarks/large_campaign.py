"""How long do `status` and `report` take on a campaign of a million tests?

python benchmarks/large_campaign.py CAMPAIGN

Passing tests are counters, so what grows is the number of runs, findings and points of growth. This
merges copies of a real campaign, each as other runs with other findings, until it has a million.
"""

import json
import math
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

TENSORSMITH = [sys.executable, "-m", "tensorsmith"]


def status(folder):
    return json.loads(subprocess.check_output([*TENSORSMITH, "status", folder, "--json"]))


def disguise(folder, mark):
    with closing(sqlite3.connect(folder / "campaign.sqlite")) as db, db:
        for table, column in [
            ("runs", "id"),
            ("counts", "run"),
            ("growth", "run"),
            ("findings", "run"),
        ]:
            db.execute(f"UPDATE {table} SET {column} = {column} || ?", (mark,))
        db.execute("UPDATE counts SET name = name || ? WHERE kind = 'hit'", (mark,))
        db.execute(
            "UPDATE findings SET id = id || :m, details = json_set(details, '$.id', id || :m)",
            {"m": mark},
        )
    for path in list(folder.glob("findings/*")):
        path.rename(path.with_name(path.name + mark))


def seconds(*arguments):
    started = time.perf_counter()
    subprocess.run([*TENSORSMITH, *arguments], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started


def main():
    with tempfile.TemporaryDirectory() as scratch:
        real, large = Path(sys.argv[1]), Path(scratch, "large")
        copies = [Path(scratch, f"-{n}") for n in range(math.ceil(1e6 / status(real)["tests"]))]
        for copy in copies:
            disguise(shutil.copytree(real, copy), copy.name)
        seconds("merge", *copies, "--out", large)
        for folder in (real, large):
            counts, page = status(folder), Path(scratch, "report.html")
            times = seconds("status", folder), seconds("report", folder, "--out", page)
            print(f"{counts['tests']:,} tests, {counts['findings']} findings: ", end="")
            print("status {:.1f} s, report {:.1f} s".format(*times))


if __name__ == "__main__":
    main()
