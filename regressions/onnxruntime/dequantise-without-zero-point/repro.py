# QDQSelectorActionTransformer: QuantizeLinear → DequantizeLinear, DequantizeLinear → MatMul on float32, unless QuantizeLinear has no y_zero_point
# out[1, 1] is 0, expected -384; allowed -384.000183 to -383.999817; 1 of 4 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (float[2,2,2] x) => (float[2,2] out)
   <float k1 = {1}, int8 k2 = {0}, float k3 = {1}, float[1] k4 = {1}, int8[2] k5 = {-128,-128}> {
   a = QuantizeLinear(x, k1, k2)
   b = DequantizeLinear(a, k3)
   c = DequantizeLinear(k5, k4)
   out = MatMul(b, c)
}
""")
inputs = {'x': np.array([-1.0, 0.0, -1.0, -1.0, -3.0, 1.0, 0.0, 3.0], "float32").reshape(2, 2, 2)}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
options.add_session_config_entry("session.qdq_matmulnbits_accuracy_level", "1")  # float32
# The bug is gone with: disabled_optimizers=['QDQSelectorActionTransformer']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
actual = outputs[0]
expected = np.array([128.0, 256.0, 256.0, -384.0], "float32").reshape(2, 2)
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
