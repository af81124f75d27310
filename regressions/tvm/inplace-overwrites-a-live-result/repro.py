# DataflowUseInplaceCalls: Neg → Sub, Mul on int32
# t7[0] is -7, expected -1; 1 of 1 elements outside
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
main (int32[1] t3_in) => (int32[1] t7, int32[1] t9) 
   <int32 c6 =  {0}, int32[1] c8 =  {7}>
{
   [node_Neg_0] t3 = Neg (t3_in)
   t7 = Sub (t3, c6)
   t9 = Mul (t3, c8)
}
""")
# Each call: its inputs, then each output's name, right value, and lowest and highest allowed.
CALLS = [
    (
        {
            "t3_in": np.array([1], "int32"),
        },
        [
            ("t7", np.array([-1], "int32"), None, None),
            ("t9", np.array([-7], "int32"), None, None),
        ],
    ),
]


def compile_model():
    device, target = tvm.cpu(), tvm.target.Target({"kind": "llvm"})
    with tvm.transform.PassContext():
        module = from_onnx(MODEL)
        module = relax.transform.DataflowUseInplaceCalls()(module)
        executable = tvm.compile(module, target)
    main = relax.VirtualMachine(executable, device)["main"]

    def run(inputs):
        tensors = [tvm.runtime.tensor(array, device) for array in inputs.values()]
        results = main(*tensors)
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
