# ScatterElements on float32
# t20[0, 1, 0, 0] is 5, expected 3; allowed 2.99999857 to 3.00000143; 2 of 8 elements outside
"""Exits 1 while the bug is there, and 0 once it is fixed."""

import sys

import numpy as np
import onnx
import tvm
from tvm import relax
from tvm.relax.frontend.onnx import from_onnx

MODEL = onnx.parser.parse_model("""
<
   ir_version: 13,
   opset_import: ["" : 26],
   producer_name: "tensorsmith"
>
main (float[1,2,2,2] t17) => (float[1,2,2,2] t20) 
   <int32[1,2,1,2] c18 =  {0,0,0,0}, float[1,2,1,2] c19 =  {1,2,3,4}>
{
   t20 = ScatterElements (t17, c18, c19)
}
""")
# Each call: its inputs, then each output's name, right value, and lowest and highest allowed.
CALLS = [
    (
        {
            "t17": np.array([1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0], "float32").reshape(
                1, 2, 2, 2
            ),
        },
        [
            (
                "t20",
                np.array([1.0, 2.0, 3.0, 4.0, 3.0, 4.0, 7.0, 8.0], "float32").reshape(1, 2, 2, 2),
                np.array(
                    [
                        0.9999995231628418,
                        1.9999990463256836,
                        2.9999985694885254,
                        3.999998092651367,
                        2.9999985694885254,
                        3.999998092651367,
                        6.999996662139893,
                        7.999996185302734,
                    ],
                    "float64",
                ).reshape(1, 2, 2, 2),
                np.array(
                    [
                        1.0000004768371582,
                        2.0000009536743164,
                        3.0000014305114746,
                        4.000001907348633,
                        3.0000014305114746,
                        4.000001907348633,
                        7.000003337860107,
                        8.000003814697266,
                    ],
                    "float64",
                ).reshape(1, 2, 2, 2),
            ),
        ],
    ),
]


def compile_model():
    device, target = tvm.cpu(), tvm.target.Target({"kind": "llvm"})
    with tvm.transform.PassContext():
        module = from_onnx(MODEL)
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


if __name__ == "__main__":
    sys.exit(0 if test() else 1)
