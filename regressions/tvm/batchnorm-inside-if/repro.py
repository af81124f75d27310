# importer: If on bool
# TypeError: Operator relax.astype requires argument 0 (x) to be a tensor. However, the argument (gv1, gv2, gv3) is instead of type T.Tuple(R.Tensor((T.int64(1), T.int64(1)), dtype="float32"), R.Tensor(
"""Exits 1 while the bug is there, and 0 once it is fixed."""

import sys

import numpy as np
import onnx
import tvm
from tvm import relax
from tvm.relax.frontend.onnx import from_onnx

MODEL = onnx.parser.parse_model("""
<
   ir_version: 8,
   opset_import: ["" : 15],
   producer_name: "tensorsmith"
>
main (float[1] x4, bool rewritten_condition) => (int32[1,1] t10) 
   <float[1,1] c2 =  {1}, float[1] c3 =  {0}, float[1] c5 =  {1}, float[1] c6 =  {1}, int32[1,1] c9 =  {-2}>
{
   t7, t8, t10 = If (rewritten_condition) <else_branch: graph = else_branch () => (float[] rewritten_else_branch_t7, int32[] rewritten_else_branch_t8, int32[] rewritten_else_branch_t10) {
      rewritten_else_branch_t7 = BatchNormalization <epsilon: float = 1e-06> (c2, c3, x4, c5, c6)
      rewritten_else_branch_t8 = Cast <to: int = 6> (rewritten_else_branch_t7)
      rewritten_else_branch_t10 = MatMul (rewritten_else_branch_t8, c9)
   }, then_branch: graph = then_branch () => (float[] rewritten_then_branch_t7, int32[] rewritten_then_branch_t8, int32[] rewritten_then_branch_t10) {
      rewritten_then_branch_t7 = BatchNormalization <epsilon: float = 1e-06> (c2, c3, x4, c5, c6)
      rewritten_then_branch_t8 = Cast <to: int = 6> (rewritten_then_branch_t7)
      rewritten_then_branch_t10 = MatMul (rewritten_then_branch_t8, c9)
   }>
}
""")
# Each call: its inputs, then each output's name, right value, and lowest and highest allowed.
CALLS = [
    (
        {
            "x4": np.array([1.0], "float32"),
            "rewritten_condition": np.array(True, "bool"),
        },
        [
            (
                "t10",
                np.array([-2], "int32").reshape(1, 1),
                np.array([-np.inf], "float64").reshape(1, 1),
                np.array([np.inf], "float64").reshape(1, 1),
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
