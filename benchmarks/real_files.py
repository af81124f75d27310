"""Checking the models with which ONNX Runtime tests its optimisers."""

import json
import os
import subprocess
from collections import defaultdict
from pathlib import Path
from random import Random
from typing import Any

from benchmarks.command import TENSORSMITH, metered
from benchmarks.figure import Figure, Figures, Setting
from tensorsmith.oracles.verdict import Kind

FOLDER = "onnxruntime/test/testdata/transform"
MODELS, LARGEST = 150, 1 << 20  # bytes


def real_files(setting: Setting) -> Figures:
    """`check --backend onnxruntime` on 150 models of at most 1 MiB that ONNX Runtime loads, drawn
    by `--seed` from `test/testdata/transform` in the checkout of it that `--checkout` names.
    A model is judged if some level is neither refused nor undecided. Each alarm is listed."""
    if not setting.checkout:
        yield Figure("not run", "give --checkout DIR")
        return
    paths = sorted((folder := setting.checkout / FOLDER).rglob("*.onnx"))
    if not (loaded := [path for path in paths if path.stat().st_size <= LARGEST and _loads(path)]):
        raise SystemExit(f"{folder} holds no model that ONNX Runtime loads")
    chosen = sorted(Random(setting.seed).sample(loaded, min(setting.scaled(MODELS), len(loaded))))
    with metered() as cost:
        command = [*TENSORSMITH, "check", *map(str, chosen), "--backend=onnxruntime", "--json"]
        done = subprocess.run(command, capture_output=True, text=True)
    (setting.folder / "real-files.jsonl").write_text(done.stdout)
    tests: dict[Path, list[dict[str, Any]]] = defaultdict(list)
    for test in map(json.loads, done.stdout.splitlines()):
        tests[Path(test["case"])].append(test)
    judged = [path for path in chosen if any(Kind(t["verdict"]).is_judged for t in tests[path])]
    alarms = {p: t for p in judged for t in tests[p][::-1] if Kind(t["verdict"]).is_finding}
    read = sum(bool(tests[path]) for path in chosen)
    yield Figure("models with a verdict", f"{read} of {len(chosen)}")
    yield Figure("models that are judged", f"{len(judged)} of {len(chosen)}")
    yield Figure("models with an alarm", str(len(alarms)))
    yield Figure("CPU time", f"{cost.cpu_s:.0f} s")
    for path, test in alarms.items():
        yield Figure(_name(path, folder), f"{test['verdict']} at {test['backend']}", test["title"])
    for path in (path for path in chosen if path not in judged):
        reasons = [line for line in done.stderr.splitlines() if str(path) in line]
        reasons += [f"{test['verdict']}: {test['note'] or test['title']}" for test in tests[path]]
        reason = next(iter(reasons), "it was not reached").replace(str(path), "it")
        yield Figure(_name(path, folder), "not judged", reason)


def _name(path: Path, folder: Path) -> str:
    return f"`{path.relative_to(folder)}`"


def _loads(path: Path) -> bool:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    try:
        onnxruntime.InferenceSession(path, options)
    except Exception:  # C++ exceptions arrive under many types
        return False
    return True
