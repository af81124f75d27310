# QDQSelectorActionTransformer: DequantizeLinear, DequantizeLinear → Where → QuantizeLinear on uint8
# killed by SIGSEGV
"""Exits 1 while the bug is there, and 0 once it is fixed."""

import os
import signal
import subprocess
import sys
import time

import numpy as np
import onnx
import onnxruntime as ort

MODEL = onnx.parser.parse_model("""
<
   ir_version: 11,
   opset_import: ["" : 23],
   producer_name: "tensorsmith"
>
main (uint8 x8, bool[1] x17, uint8[1] t13, uint8[1] t5) => (uint8[1] t21) 
   <float c6 =  {1}, float c14 =  {1}, float c19 =  {1}>
{
   t9 = DequantizeLinear (t5, c6, x8)
   t16 = DequantizeLinear (t13, c14)
   t18 = Where (x17, t9, t16)
   t21 = QuantizeLinear (t18, c19)
}
""")
# Each call: its inputs, then each output's name, right value, and lowest and highest allowed.
CALLS = [
    (
        {
            "x8": np.array(1, "uint8"),
            "x17": np.array([False], "bool"),
            "t13": np.array([1], "uint8"),
            "t5": np.array([1], "uint8"),
        },
        [
            (
                "t21",
                np.array([1], "uint8"),
                np.array([0.0], "float64"),
                np.array([2.0], "float64"),
            ),
        ],
    ),
]


def session_options(level):
    options = ort.SessionOptions()
    options.graph_optimization_level = level
    options.intra_op_num_threads = 1
    return options


def compile_model():
    providers = [("CPUExecutionProvider", {})]
    options = session_options(ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED)
    session = ort.InferenceSession(
        MODEL.SerializeToString(),
        options,
        providers=providers,
        # The bug is gone with: disabled_optimizers=['QDQSelectorActionTransformer'],
    )
    return lambda inputs: session.run(None, inputs)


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
    deadline = time.monotonic() + 33
    try:
        while child.poll() is None:
            if time.monotonic() > deadline:
                sys.exit("no answer within 33 s")
            time.sleep(0.05)
    finally:
        if child.poll() is None:
            os.killpg(child.pid, signal.SIGKILL)
    print("the child ended with status", child.returncode)
    return child.returncode == 0


if __name__ == "__main__":
    sys.exit(0 if (test() if "--child" in sys.argv else test_in_a_child()) else 1)
