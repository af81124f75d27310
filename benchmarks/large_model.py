"""What does it take to locate and reduce one fault in a model of 400 MB?

python benchmarks/large_model.py

The model is 100 residual layers of 1024 by 1024, with external weights. Compiles are counted by the
back end. Memory is the resident size of tensorsmith and its workers together, sampled every 10 ms.
"""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import onnx
import psutil
from onnx import helper

LAYERS, WIDTH, FAULTY_LAYER = 100, 1024, 61
BACKEND = Path(__file__).with_name("spoilt_pair.py")


def write_model(folder):
    rng, nodes, weights = np.random.default_rng(0), [], []
    for k in range(LAYERS):
        matrix = rng.standard_normal((WIDTH, WIDTH), np.float32) / np.float32(WIDTH)
        weights.append(onnx.numpy_helper.from_array(matrix, f"w{k}"))
        nodes += [
            helper.make_node("MatMul", [f"x{k}", f"w{k}"], [f"product{k}"]),
            helper.make_node(
                "Sigmoid" if k == FAULTY_LAYER else "Tanh", [f"product{k}"], [f"gate{k}"]
            ),
            helper.make_node("Add", [f"x{k}", f"gate{k}"], [f"x{k + 1}"]),
        ]
    x, y = (helper.make_tensor_value_info(f"x{k}", 1, [4, WIDTH]) for k in (0, LAYERS))
    graph = helper.make_graph(nodes, "large", [x], [y], weights)
    model = helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", 21)])
    onnx.save(model, folder / "model.onnx", save_as_external_data=True, location="weights")


def measured(folder, *arguments):
    tally, peak, started = folder / f"{arguments[0]}.compiles", 0, time.monotonic()
    command = [sys.executable, "-m", "tensorsmith", *arguments, "--backend", BACKEND, "--json"]
    environment = os.environ | {"COMPILES": str(tally)}
    process = psutil.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE)
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            peak = max(peak, sum(p.memory_info().rss for p in [process, *process.children(True)]))
        time.sleep(0.01)
    size = (folder / "weights").stat().st_size
    cost = f"{tally.stat().st_size} compiles, {time.monotonic() - started:.0f} s"
    return json.loads(
        process.stdout.read()
    ), f"{cost}, {peak / size:.1f} times its {size / 1e6:.0f} MB"


def main():
    with tempfile.TemporaryDirectory() as scratch:
        write_model(folder := Path(scratch))
        line, cost = measured(folder, "check", "model.onnx", "--locate")
        print(
            f"located at {line['located']['tensor']} (planted: gate{FAULTY_LAYER}): {cost}",
            flush=True,
        )
        line, cost = measured(folder, "reduce", "model.onnx", "--out", "bug")
        print(f"reduced to {line['title']}: {cost}")


if __name__ == "__main__":
    main()
