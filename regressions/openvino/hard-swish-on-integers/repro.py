# Add → Clip → Mul on int64, unless Clip has no max
# out[0] is 6, expected 4; 2 of 4 elements outside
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
main (int64[4] x) => (int64[4] out)
   <int64 k1 = {3}, int64 k2 = {6}, int64 k3 = {0}> {
   a = Add(x, k1)
   b = Clip(a, k3, k2)
   out = Mul(x, b)
}
""")
inputs = {'x': np.array([1, 2, 3, 4], "int64")}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'INFERENCE_NUM_THREADS': '1', 'SNIPPETS_MODE': 'DISABLE', 'LP_TRANSFORMS_MODE': 'NO'})
outputs = compiled(list(inputs.values())).to_tuple()
actual = outputs[0]
expected = np.array([4, 10, 18, 24], "int64")
np.testing.assert_array_equal(actual, expected, err_msg="wrong result")
