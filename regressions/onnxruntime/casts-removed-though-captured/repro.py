# Cast → Cast, If on float32
# [ONNXRuntimeError] : 1 : FAIL : Non-zero status code returned while running If node. Name:'' Status Message: Non-zero status code returned while running Div node. Name:'' Status Message: op_kernel_con
"""Exits 1 while the bug is there, and 0 once it is fixed."""

import sys

import numpy as np
import onnx
import onnxruntime as ort

MODEL = onnx.parser.parse_model("""
<
   ir_version: 8,
   opset_import: ["" : 18],
   producer_name: "tensorsmith"
>
main (float[1] x0, bool rewritten_condition) => (float[1] t7) 
   <float c5 =  {1}>
{
   t1 = Cast <to: int = 11> (x0)
   t3 = Cast <to: int = 1> (t1)
   t4, t6, t7 = If (rewritten_condition) <else_branch: graph = else_branch () => (float[] rewritten_else_branch_t4, float[] rewritten_else_branch_t6, float[] rewritten_else_branch_t7) {
      rewritten_else_branch_t4 = Cast <to: int = 1> (t3)
      rewritten_else_branch_t6 = Div (t3, c5)
      rewritten_else_branch_t7 = Erf (rewritten_else_branch_t6)
   }, then_branch: graph = then_branch () => (float[] rewritten_then_branch_t4, float[] rewritten_then_branch_t6, float[] rewritten_then_branch_t7) {
      rewritten_then_branch_t4 = Cast <to: int = 1> (t3)
      rewritten_then_branch_t6 = Div (t3, c5)
      rewritten_then_branch_t7 = Erf (rewritten_then_branch_t6)
   }>
}
""")
# Each call: its inputs, then each output's name, right value, and lowest and highest allowed.
CALLS = [
    (
        {
            "x0": np.array([1.0], "float32"),
            "rewritten_condition": np.array(True, "bool"),
        },
        [
            (
                "t7",
                np.array([0.8427008], "float32"),
                np.array([0.8426965390028309], "float64"),
                np.array([0.8427050198732067], "float64"),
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
    options = session_options(ort.GraphOptimizationLevel.ORT_DISABLE_ALL)
    session = ort.InferenceSession(
        MODEL.SerializeToString(),
        options,
        providers=providers,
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


if __name__ == "__main__":
    sys.exit(0 if test() else 1)
