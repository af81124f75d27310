# saved model: Neg, If on float16
# [ONNXRuntimeError] : 10 : INVALID_GRAPH : Load model from optimised.onnx failed:This is an invalid model. In Node, ("", If, "", -1) : ("rewritten_condition": tensor(bool),) -> ("t2","t3","t4": tensor(
"""Exits 1 while the bug is there, and 0 once it is fixed."""

import sys
import tempfile

import numpy as np
import onnx
import onnxruntime as ort

MODEL = onnx.parser.parse_model("""
<
   ir_version: 8,
   opset_import: ["" : 13],
   producer_name: "tensorsmith"
>
main (bool rewritten_condition, float16[1] t1_in) => (bool[2] t4) {
   [node_Neg_0] t1 = Neg (t1_in)
   t2, t3, t4 = If (rewritten_condition) <else_branch: graph = else_branch () => (bool[N] rewritten_else_branch_t2, bool[unk__0] rewritten_else_branch_t3, bool[unk__0] rewritten_else_branch_t4) {
      rewritten_else_branch_t2 = GreaterOrEqual (t1, t1)
      rewritten_else_branch_t3 = Concat <axis: int = -1> (rewritten_else_branch_t2, rewritten_else_branch_t2)
      rewritten_else_branch_t4 = Identity (rewritten_else_branch_t3)
   }, then_branch: graph = then_branch () => (bool[N] rewritten_then_branch_t2, bool[unk__0] rewritten_then_branch_t3, bool[unk__0] rewritten_then_branch_t4) {
      rewritten_then_branch_t2 = GreaterOrEqual (t1, t1)
      rewritten_then_branch_t3 = Concat <axis: int = -1> (rewritten_then_branch_t2, rewritten_then_branch_t2)
      rewritten_then_branch_t4 = Identity (rewritten_then_branch_t3)
   }>
}
""")
# Each call: its inputs, then each output's name, right value, and lowest and highest allowed.
CALLS = [
    (
        {
            "rewritten_condition": np.array(True, "bool"),
            "t1_in": np.array([1.0], "float16"),
        },
        [
            ("t4", np.array([True, True], "bool"), None, None),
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
    folder = tempfile.TemporaryDirectory()
    options.optimized_model_filepath = saved = folder.name + "/optimised.onnx"
    session = ort.InferenceSession(
        MODEL.SerializeToString(),
        options,
        providers=providers,
    )
    as_saved = session_options(ort.GraphOptimizationLevel.ORT_DISABLE_ALL)
    session = ort.InferenceSession(saved, as_saved, providers=providers)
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
