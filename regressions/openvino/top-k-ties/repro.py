# TopK on int32
# out[3] is 5, expected 1; 2 of 7 elements outside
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
main (int32[12] x) => (int64[7] out)
   <int64[1] k1 = {7}> {
   a, out = TopK(x, k1)
}
""")
inputs = {'x': np.array([6, 8, 9, 7, 6, 8, 9, 7, 6, 8, 9, 7], "int32")}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'SNIPPETS_MODE': 'DISABLE', 'LP_TRANSFORMS_MODE': 'NO'})
outputs = compiled(list(inputs.values())).to_tuple()
actual = outputs[0]
expected = np.array([2, 6, 10, 1, 5, 9, 3], "int64")
np.testing.assert_array_equal(actual, expected, err_msg="wrong result")
