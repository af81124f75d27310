# QDQSelectorActionTransformer: DequantizeLinear, DequantizeLinear, DequantizeLinear → Gemm on uint8, unless Gemm has no C
# out[0, 0] is -287, expected -36.27861; allowed -36.2787298 to -36.2784907; 1 of 1 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (uint8[1,1] x) => (float[1,1] out)
   <float k1 = {1}, uint8 k2 = {4}, int8[1,1] k3 = {15}, float k4 = {1}, int8 k5 = {3}, int32[1] k6 = {-251}, float k7 = {0.00111}> {
   a = DequantizeLinear(x, k1, k2)
   b = DequantizeLinear(k3, k4, k5)
   c = DequantizeLinear(k6, k7)
   out = Gemm(a, b, c)
}
""")
inputs = {'x': np.array([1], "uint8").reshape(1, 1)}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
options.add_session_config_entry("session.qdq_matmulnbits_accuracy_level", "1")  # float32
# The bug is gone with: disabled_optimizers=['QDQSelectorActionTransformer']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
actual = outputs[0]
expected = np.array([-36.27861], "float32").reshape(1, 1)
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
