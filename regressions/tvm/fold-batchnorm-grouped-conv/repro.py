# FoldBatchnormToConv2D: Conv(group) → BatchNormalization on float32
# killed by SIGSEGV
"""Exits 1 while the bug is there, and 0 once it is fixed."""

import os
import signal
import subprocess
import sys
import time

import numpy as np
import onnx
import tvm
from tvm import relax
from tvm.relax.frontend.onnx import from_onnx

MODEL = onnx.parser.parse_model("""
<
   ir_version: 9,
   opset_import: ["" : 19],
   producer_name: "tensorsmith"
>
main (float[1,6,1,1] t5) => (float[1,6,1,1] t17) 
   <float[6,1,1,1] c11 =  {1,2,3,4,5,6}, float[6] c13 =  {3,0,3,1,0,1}, float[6] c14 =  {-2,-3,2,0,1,1}, float[6] c15 =  {-2,0,-3,3,3,-2}, float[6] c16 =  {2,2,2,3,1,2}>
{
   t12 = Conv <group: int = 6> (t5, c11)
   t17 = BatchNormalization (t12, c13, c14, c15, c16)
}
""")
# Each call: its inputs, then each output's name, right value, and lowest and highest allowed.
CALLS = [
    (
        {
            "t5": np.array([1.0, 2.0, 3.0, 4.0, 5.0, 6.0], "float32").reshape(1, 6, 1, 1),
        },
        [
            (
                "t17",
                np.array([4.363945, -3.0, 27.45578, 7.505541, 1.0, 27.869991], "float32").reshape(
                    1, 6, 1, 1
                ),
                np.array(
                    [
                        4.363922095851926,
                        -3.000004526443809,
                        27.455677762837396,
                        7.505507080651181,
                        0.999998491185397,
                        27.86988124400439,
                    ],
                    "float64",
                ).reshape(1, 6, 1, 1),
                np.array(
                    [
                        4.3639679187965115,
                        -2.999995473556191,
                        27.455882295756354,
                        7.505574614905459,
                        1.000001508814603,
                        27.87010136097608,
                    ],
                    "float64",
                ).reshape(1, 6, 1, 1),
            ),
        ],
    ),
]


def compile_model():
    device, target = tvm.cpu(), tvm.target.Target({"kind": "llvm"})
    with tvm.transform.PassContext():
        module = from_onnx(MODEL)
        module = relax.transform.FoldBatchnormToConv2D()(module)
        module = relax.transform.ConvertLayout({"relax.nn.conv2d": ["NHWC", "OHWI"]})(module)
        executable = tvm.compile(module, target)
    main = relax.VirtualMachine(executable, device)["main"]

    def run(inputs):
        tensors = [tvm.runtime.tensor(array, device) for array in inputs.values()]
        results = [main(*tensors)]
        return [r.numpy() if hasattr(r, "numpy") else np.array(r) for r in results]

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
    deadline = time.monotonic() + 120
    try:
        while child.poll() is None:
            if time.monotonic() > deadline:
                sys.exit("no answer within 120 s")
            time.sleep(0.05)
    finally:
        if child.poll() is None:
            os.killpg(child.pid, signal.SIGKILL)
    print("the child ended with status", child.returncode)
    return child.returncode == 0


if __name__ == "__main__":
    sys.exit(0 if (test() if "--child" in sys.argv else test_in_a_child()) else 1)
