# Pad on int64
# no answer within 60 s
"""Exits 1 while the bug is there, and 0 once it is fixed."""

import os
import signal
import subprocess
import sys
import time

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(125)
import numpy as np
import iree.compiler
import iree.runtime
import onnx
from iree.compiler import ir
from iree.compiler.extras import onnx_importer

model = onnx.parser.parse_model("""
<
   ir_version: 10,
   opset_import: ["" : 21],
   producer_name: "tensorsmith"
>
main (int64[4,2] t13) => (int64[4,6] t34)
   <int64[2] c32 = {2,2}, int64[1] c33 = {1}> {
   t34 = Pad<mode = "wrap"> (t13, c32, "", c33)
}
""")
# Each call: its inputs, then each output's name, right value, and lowest and highest allowed.
CALLS = [
    (
        {
            't13': np.array([-1, -2, -1, -2, -2, -1, -1, -2], "int64").reshape(4, 2),
        },
        [
            ('t34', np.array([-1, -2, -1, -2, -1, -2, -1, -2, -1, -2, -1, -2, -2, -1, -2, -1, -2, -1, -1, -2, -1, -2, -1, -2], "int64").reshape(4, 6), None, None),
        ],
    ),
]


def compile_model():
    info = onnx_importer.ModelInfo(onnx.shape_inference.infer_shapes(model, data_prop=True))
    module = info.create_module(context=ir.Context()).operation
    onnx_importer.NodeImporter.define_function(info.main_graph, module).import_all()
    flags = ['--iree-hal-target-device=local', '--iree-hal-local-target-device-backends=llvm-cpu', '--iree-llvmcpu-target-cpu=generic', '--iree-opt-level=O0']
    binary = iree.compiler.compile_str(module.get_asm(), input_type="onnx", extra_args=flags)
    main = iree.runtime.load_vm_flatbuffer(binary, driver="local-sync")[model.graph.name]
    run = lambda inputs: [y.to_host() for y in [main(*inputs.values())]]
    return run


def is_right(name, actual, expected, low, high):
    print(f"{name} actual   {actual.dtype}{list(actual.shape)} {actual.ravel()}")
    print(f"{name} expected {expected.dtype}{list(expected.shape)} {expected.ravel()}")
    if (actual.dtype, actual.shape) != (expected.dtype, expected.shape):
        return False
    right = (actual == expected) | ((actual != actual) & (expected != expected))
    if low is not None:
        wide = actual.astype(np.float64)
        right |= ((low <= wide) & (wide <= high)) | (np.isneginf(low) & np.isposinf(high))
    for index in map(tuple, np.argwhere(~right)[:5].tolist()):
        print(f"{name}{list(index)} is {actual[index]}, expected {expected[index]}")
    return bool(right.all())


def test():
    run = compile_model()
    right = True
    for inputs, outputs in CALLS:
        given = {name: array.copy() for name, array in inputs.items()}
        results = run(given)
        right &= len(results) == len(outputs)
        for result, (name, *wanted) in zip(results, outputs):
            right &= is_right(name, np.asarray(result), *wanted)
    return right


def test_in_a_child():
    child = subprocess.Popen([sys.executable, __file__, "--child"], start_new_session=True)
    deadline = time.monotonic() + 63
    try:
        while child.poll() is None:
            if time.monotonic() > deadline:
                sys.exit("no answer within 63 s")
            time.sleep(0.05)
    finally:
        if child.poll() is None:
            os.killpg(child.pid, signal.SIGKILL)
    print("the child ended with status", child.returncode)
    if child.returncode == 125:
        sys.exit(125)
    return child.returncode == 0


if __name__ == "__main__":
    sys.exit(0 if (test() if "--child" in sys.argv else test_in_a_child()) else 1)
