# BiasSkipLayerNormFusion: MatMul → Add → Add → LayerNormalization on float32
# [ONNXRuntimeError] : 2 : INVALID_ARGUMENT : Non-zero status code returned while running SkipLayerNormalization node. Name:'SkipLayerNormalization_token_0' Status Message: last two dimensions of skip n
"""Exits 1 while the bug is there, and 0 once it is fixed."""

import sys

import numpy as np
import onnx
import onnxruntime as ort

MODEL = onnx.parser.parse_model("""
<
   ir_version: 11,
   opset_import: ["" : 23],
   producer_name: "tensorsmith"
>
main (float[2,2,2] x0, float[2,1] x1, float[2,2,2] x5) => (float[2,2,2] t8) 
   <float[2] c3 =  {1,2}, float[2] c7 =  {-2,-2}>
{
   t2 = MatMul (x0, x1)
   t4 = Add (t2, c3)
   t6 = Add (t4, x5)
   t8 = LayerNormalization (t6, c7)
}
""")
# Each call: its inputs, then each output's name, right value, and lowest and highest allowed.
CALLS = [
    (
        {
            "x0": np.array([1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0], "float32").reshape(2, 2, 2),
            "x1": np.array([1.0, 2.0], "float32").reshape(2, 1),
            "x5": np.array([1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0], "float32").reshape(2, 2, 2),
        },
        [
            (
                "t8",
                np.array(
                    [1.99999, -1.99999, 1.99999, -1.99999, 1.99999, -1.99999, 1.99999, -1.99999],
                    "float32",
                ).reshape(2, 2, 2),
                np.array(
                    [
                        1.999893740400342,
                        -2.000095196631981,
                        1.9997101885291104,
                        -2.0003208825153065,
                        1.9993741416093571,
                        -2.000668710700219,
                        1.9988941419882407,
                        -2.001138767002087,
                    ],
                    "float64",
                ).reshape(2, 2, 2),
                np.array(
                    [
                        2.0000862324390134,
                        -1.9998847762073746,
                        2.000269784310245,
                        -1.999659090324049,
                        2.0006058312299984,
                        -1.9993112621391367,
                        2.001085830851115,
                        -1.9988412058372687,
                    ],
                    "float64",
                ).reshape(2, 2, 2),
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
        # The bug is gone with: disabled_optimizers=['BiasSkipLayerNormFusion'],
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
