# FoldConstant: MatMul on float32
# TypeError: 'NoneType' object is not iterable
"""Exits 1 while the bug is there, and 0 once it is fixed."""

import sys

import numpy as np
import onnx
import tvm
from tvm import relax
from tvm.relax.frontend.onnx import from_onnx

MODEL = onnx.parser.parse_model("""
<
   ir_version: 9,
   opset_import: ["" : 20],
   producer_name: "tensorsmith"
>
main (float[rewritten_size,2,2] t4) => (float[?,?,?] t10) 
   <float[2,2,2] c9 =  {1,2,3,4,5,6,7,8}>
{
   t10 = MatMul (t4, c9)
}
""")
# Each call: its inputs, then each output's name, right value, and lowest and highest allowed.
CALLS = [
    (
        {
            "t4": np.array([1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0], "float32").reshape(2, 2, 2),
        },
        [
            (
                "t10",
                np.array([7.0, 10.0, 15.0, 22.0, 67.0, 78.0, 91.0, 106.0], "float32").reshape(
                    2, 2, 2
                ),
                np.array(
                    [
                        6.999996662139893,
                        9.999995231628418,
                        14.999992847442627,
                        21.99998950958252,
                        66.9999680519104,
                        77.99996280670166,
                        90.9999566078186,
                        105.99994945526123,
                    ],
                    "float64",
                ).reshape(2, 2, 2),
                np.array(
                    [
                        7.000003337860107,
                        10.000004768371582,
                        15.000007152557373,
                        22.00001049041748,
                        67.0000319480896,
                        78.00003719329834,
                        91.0000433921814,
                        106.00005054473877,
                    ],
                    "float64",
                ).reshape(2, 2, 2),
            ),
        ],
    ),
]


def compile_model():
    device, target = tvm.cpu(), tvm.target.Target({"kind": "llvm"})
    with tvm.transform.PassContext():
        module = from_onnx(MODEL)
        module = relax.transform.FoldConstant()(module)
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
