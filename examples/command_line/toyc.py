"""A toy command-line compiler, standing in for one that has no Python API.

toyc.py compile model.onnx -o program [-O0] [--disable PASS]...
toyc.py run program inputs.npz outputs.npz
"""

import argparse
import sys

import numpy as np
import onnx
import onnxruntime

VERSION = "0.3"
UNSUPPORTED = 3  # its exit status for a model that it declines


def fold_negations(graph):
    """-(-x) is x."""
    for node, maker in pairs(graph, "Neg", "Neg"):
        node.op_type, node.input[0] = "Identity", maker.input[0]
        yield


def fold_abs(graph):
    """|-x| is |x|."""
    for node, maker in pairs(graph, "Abs", "Neg"):
        node.input[0] = maker.input[0]
        yield


def fold_relus(graph):
    """A second Relu does nothing."""
    for node, _ in pairs(graph, "Relu", "Relu"):
        node.op_type = "Identity"
        yield


PASSES = {rewrite.__name__: rewrite for rewrite in (fold_negations, fold_abs, fold_relus)}


def pairs(graph, op, after):
    makers = {node.output[0]: node for node in graph.node if node.op_type == after}
    return [(n, makers[n.input[0]]) for n in graph.node if n.op_type == op and n.input[0] in makers]


def compile_model(arguments):
    model = onnx.load(arguments.model)
    for name, rewrite in PASSES.items():
        if arguments.O and name not in arguments.disable and list(rewrite(model.graph)):
            print("applied", name)
    onnx.save(model, arguments.o, "protobuf")


def run_program(arguments):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    try:
        session = onnxruntime.InferenceSession(arguments.program, options)
        names = [value.name for value in session.get_inputs()]
        inputs = dict(zip(names, np.load(arguments.inputs).values(), strict=True))
        np.savez(arguments.outputs, *session.run(None, inputs))
    except Exception as error:  # the toy has no kernels of its own
        print(error, file=sys.stderr)
        sys.exit(UNSUPPORTED)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--version", action="version", version=VERSION)
    commands = parser.add_subparsers(required=True)
    compiler, runner = commands.add_parser("compile"), commands.add_parser("run")
    compiler.add_argument("model")
    compiler.add_argument("-o", required=True)
    compiler.add_argument("-O", type=int, default=1)
    compiler.add_argument("--disable", action="append", default=[], choices=PASSES)
    compiler.set_defaults(action=compile_model)
    for name in ("program", "inputs", "outputs"):
        runner.add_argument(name)
    runner.set_defaults(action=run_program)
    arguments = parser.parse_args()
    arguments.action(arguments)


if __name__ == "__main__":
    main()
