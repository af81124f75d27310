"""Finding one fault in a whole model."""

import json
import os
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import psutil
from onnx import helper

from benchmarks.command import run, started
from benchmarks.figure import FAULTY, Figure, Figures, Setting

WIDTH = 1024


def _write_model(folder: Path, layers: int, faulty: int) -> None:
    rng, nodes, weights = np.random.default_rng(0), [], []
    for k in range(layers):
        matrix = rng.standard_normal((WIDTH, WIDTH), np.float32) / np.float32(WIDTH)
        weights.append(onnx.numpy_helper.from_array(matrix, f"w{k}"))
        nodes += [
            helper.make_node("MatMul", [f"x{k}", f"w{k}"], [f"product{k}"]),
            helper.make_node("Sigmoid" if k == faulty else "Tanh", [f"product{k}"], [f"gate{k}"]),
            helper.make_node("Add", [f"x{k}", f"gate{k}"], [f"x{k + 1}"]),
        ]
    x, y = (helper.make_tensor_value_info(f"x{k}", 1, [4, WIDTH]) for k in (0, layers))
    graph = helper.make_graph(nodes, "large", [x], [y], weights)
    model = helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", 21)])
    onnx.save(model, folder / "model.onnx", save_as_external_data=True, location="weights")


def _measured(folder: Path, *arguments: str) -> tuple[dict[str, Any], str]:
    tally, peak = folder / f"{arguments[0]}.compiles", 0
    flags, environment = (f"--backend={FAULTY}/spoilt_pair.py", "--json"), {"COMPILES": str(tally)}
    with started(
        *arguments, *flags, cwd=folder, env=os.environ | environment, stdout=subprocess.PIPE
    ) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                tree = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in tree))
            time.sleep(0.01)
        line = json.loads(process.stdout.read())
    return line, f"{tally.stat().st_size} compiles, {peak / 1e6:,.0f} MB"


def large_model(setting: Setting) -> Figures:
    """One fault in 100 residual layers of 1024 by 1024, with external weights. The back end counts
    the compiles. Memory is the peak resident size of tensorsmith and its workers together."""
    folder, layers = setting.new_folder("model"), setting.scaled(100)
    _write_model(folder, layers, faulty := layers * 61 // 100)
    size = f"{(folder / 'weights').stat().st_size / 1e6:.0f} MB"
    line, cost = _measured(folder, "check", "model.onnx", "--locate")
    yield Figure(
        "`check --locate`",
        f"{line['located']['tensor']}; {cost}",
        f"planted: gate{faulty}; the model: {size}",
    )
    line, cost = _measured(folder, "reduce", "model.onnx", "--out=bug")
    yield Figure("`reduce`", f"{line['title']}; {cost}", "planted: MatMul → Sigmoid")


def real_model(setting: Setting) -> Figures:
    """The model that `--model` names, which must have a Gelu written with Erf. The faults are
    planted in ONNX Runtime."""
    if (model := setting.model) is None:
        yield Figure("not run", "give --model")
        return
    verdicts = [test["verdict"] for test in run("check", model, "--backend=onnxruntime")]
    (spoilt,) = run("check", model, f"--backend={FAULTY}/spoilt_layer.py,env.WEIGHTS=1.01")
    right = f"the real compiler: ok at {verdicts.count('ok')} of {len(verdicts)} levels"
    yield Figure("`check`, with one layer's weights 1% too large", spoilt["verdict"], right)
    out = setting.new_folder("real")
    (bug,) = run("reduce", model, f"--backend={FAULTY}/spoilt_gelu.py", f"--out={out}")
    yield Figure("`reduce`", f"{bug['title']}; {bug['tests']} tests", "planted: Erf → Add")
