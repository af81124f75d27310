# PRelu → PRelu on int64
# out[0] is -8, expected 1; 4 of 4 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
import numpy as np
import onnx

sys.modules["openvino_telemetry"] = None  # so that the import reports nothing
import openvino as ov

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (int64[4] x, int64[4] y) => (int64[4] out)
   <int64[4] k1 = {8,-8,-6,-1}> {
   a = PRelu(x, k1)
   out = PRelu(y, a)
}
""")
inputs = {
    'x': np.array([-1, 0, -6, 1], "int64"),
    'y': np.array([1, 2, 3, 4], "int64"),
}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1', 'SNIPPETS_MODE': 'DISABLE', 'LP_TRANSFORMS_MODE': 'NO'})
outputs = compiled(list(inputs.values())).to_tuple()
actual = outputs[0]
expected = np.array([1, 2, 3, 4], "int64")
np.testing.assert_array_equal(actual, expected, err_msg="wrong result")
