"""Does a real model reduce to the one operator pair that a back end gets wrong?

    python benchmarks/triage_model.py MODEL.onnx

This file is that back end too: ONNX Runtime, with an Add that reads an Erf turned into a Sub.
"""

import json
import subprocess
import sys
import tempfile
import time

import onnxruntime


class Prepared:
    def __init__(self, model):
        erfs = {node.output[0] for node in model.graph.node if node.op_type == "Erf"}
        for node in model.graph.node:
            if node.op_type == "Add" and erfs.intersection(node.input):
                node.op_type = "Sub"
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.intra_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(model.SerializeToString(), options)

    def run(self, inputs):
        names = [value.name for value in self.session.get_inputs()]
        return self.session.run(None, dict(zip(names, inputs, strict=True)))


prepare = Prepared


def main():
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-m", "tensorsmith", "reduce", sys.argv[1], "--json"]
        started = time.monotonic()
        done = subprocess.run(
            [*command, "--backend", __file__, "--out", out], stdout=subprocess.PIPE
        )
    finding = json.loads(done.stdout)
    print("{title}: {nodes} nodes after {tests} tests".format(**finding), end=", ")
    print(f"in {time.monotonic() - started:.0f} s")


if __name__ == "__main__":
    main()
