"""Do memory, disk and the test rate stay flat over a long campaign?

python benchmarks/endurance.py DIR --backend onnxruntime --time 30m --jobs 1

DIR is the new campaign, and the rest goes to `fuzz`. Memory is the proportional set size of all
its processes. The rate is for each CPU second, so that other load on the machine does not bend it.
"""

import contextlib
import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

import psutil

TENSORSMITH = [sys.executable, "-m", "tensorsmith"]
WINDOW_S, SAMPLE_S = 300, 5


def tree_bytes(root):
    total = 0
    with contextlib.suppress(psutil.Error):
        for process in [root, *root.children(recursive=True)]:
            with contextlib.suppress(psutil.Error):
                total += process.memory_full_info().pss
    return total


def progress(folder):
    status = json.loads(subprocess.check_output([*TENSORSMITH, "status", folder, "--json"]))
    return status["tests"], sum(value for key, value in status.items() if key.endswith("_cpu_s"))


def main():
    folder, *flags = sys.argv[1:]
    command = [*TENSORSMITH, "fuzz", *flags, "--out", folder]
    campaign = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    started, before, minutes = time.monotonic(), (0, 0), 0
    print("minute   memory in its last minute   disk   tests a CPU second")
    while campaign.poll() is None:
        sizes, minutes = [], minutes + WINDOW_S // 60
        while campaign.poll() is None and time.monotonic() - started < 60 * minutes:
            sizes.append(tree_bytes(campaign))
            time.sleep(SAMPLE_S)
        if len(sizes) * SAMPLE_S < WINDOW_S / 2:
            break
        now = progress(folder)
        memory = statistics.median(sizes[-60 // SAMPLE_S :]) / 2**20
        disk = sum(path.stat().st_size for path in Path(folder).rglob("*")) / 2**20
        rate = (now[0] - before[0]) / (now[1] - before[1])
        print(f"{minutes:6}   {memory:21.0f} MiB   {disk:4.0f}   {rate:18.1f}", flush=True)
        before = now
    campaign.wait()


if __name__ == "__main__":
    main()
