# Resize(mode=linear, antialias) on float32
# t11[1, 0, 0, 1] is 1, expected 3.4000001; allowed 3.3999588 to 3.40004139; 16 of 32 elements outside
"""Exits 1 while the bug is there, and 0 once it is fixed."""

import sys

import numpy as np
import onnx
import onnxruntime as ort

MODEL = onnx.parser.parse_model("""
<
   ir_version: 14,
   opset_import: ["" : 28],
   producer_name: "tensorsmith"
>
main (float[2,2,2,2] x9) => (float[2,2,4,2] t11) 
   <float[4] c10 =  {1,1,2,1.25}>
{
   t11 = Resize <mode: string = "linear", antialias: int = 1> (x9, "", c10)
}
""")
# Each call: its inputs, then each output's name, right value, and lowest and highest allowed.
CALLS = [
    (
        {
            "x9": np.array(
                [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0],
                "float32",
            ).reshape(2, 2, 2, 2),
        },
        [
            (
                "t11",
                np.array(
                    [
                        1.0,
                        1.7,
                        1.5,
                        2.2,
                        2.5,
                        3.2,
                        3.0,
                        3.7,
                        5.0,
                        5.7,
                        5.5,
                        6.2,
                        6.5,
                        7.2,
                        7.0,
                        7.7,
                        9.0,
                        3.4,
                        7.25,
                        3.225,
                        3.75,
                        2.875,
                        2.0,
                        2.7,
                        4.0,
                        4.7,
                        4.5,
                        5.2,
                        5.5,
                        6.2,
                        6.0,
                        6.7,
                    ],
                    "float32",
                ).reshape(2, 2, 4, 2),
                np.array(
                    [
                        0.9999852180480957,
                        1.6999828338622818,
                        1.499983549118042,
                        2.199981164932228,
                        2.4999802112579346,
                        3.1999778270721215,
                        2.999978542327881,
                        3.699976158142067,
                        4.999960422515869,
                        5.699957513809295,
                        5.499958753585815,
                        6.199955844879241,
                        6.499955415725708,
                        7.199952507019134,
                        6.999953746795654,
                        7.69995083808908,
                        8.99994421005249,
                        3.399958801269486,
                        7.249950051307678,
                        3.224963700771376,
                        3.749961733818054,
                        2.874974167346954,
                        1.999964714050293,
                        2.6999763488769304,
                        3.999966621398926,
                        4.699963712692352,
                        4.499964952468872,
                        5.199962043762298,
                        5.499961614608765,
                        6.199958705902191,
                        5.999959945678711,
                        6.699957036972137,
                    ],
                    "float64",
                ).reshape(2, 2, 4, 2),
                np.array(
                    [
                        1.0000147819519043,
                        1.7000172615051499,
                        1.500016450881958,
                        2.2000189304352036,
                        2.5000197887420654,
                        3.20002226829531,
                        3.000021457672119,
                        3.7000239372253647,
                        5.000039577484131,
                        5.700042104720978,
                        5.500041246414185,
                        6.200043773651032,
                        6.500044584274292,
                        7.2000471115111395,
                        7.000046253204346,
                        7.700048780441193,
                        9.00005578994751,
                        3.400041389465377,
                        7.250049948692322,
                        3.225036108493761,
                        3.750038266181946,
                        2.875025832653046,
                        2.000035285949707,
                        2.7000237464905013,
                        4.000033378601074,
                        4.700035905837922,
                        4.500035047531128,
                        5.2000375747679755,
                        5.500038385391235,
                        6.200040912628083,
                        6.000040054321289,
                        6.700042581558137,
                    ],
                    "float64",
                ).reshape(2, 2, 4, 2),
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
