# QLinearConv on int8
# out[0, 0, 0] is -2, expected 0; 2 of 4 elements outside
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
main (int8[1,2,2] x) => (int8[1,2,2] out)
   <int8 k1 = {5}, float[2] k2 = {0.038853846,0.17164604}, uint8[2] k3 = {0,0}, int8 k4 = {1}, float k5 = {0.15591486}, uint8[2,2,1] k6 = {7,9,9,3}, float k7 = {1}> {
   out = QLinearConv(x, k5, k1, k6, k2, k3, k7, k4)
}
""")
inputs = {'x': np.array([6, 3, -9, -2], "int8").reshape(1, 2, 2)}
core = ov.Core()
converted = core.read_model(model.SerializeToString())
compiled = core.compile_model(converted, "CPU", {'EXECUTION_MODE_HINT': 'ACCURACY', 'INFERENCE_PRECISION_HINT': 'f32', 'SNIPPETS_MODE': 'DISABLE', 'LP_TRANSFORMS_MODE': 'NO'})
outputs = compiled(list(inputs.values())).to_tuple()
actual = outputs[0]
expected = np.array([0, 1, 0, 0], "int8").reshape(1, 2, 2)
np.testing.assert_array_equal(actual, expected, err_msg="wrong result")
