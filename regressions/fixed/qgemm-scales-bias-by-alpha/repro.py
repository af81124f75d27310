# QDQSelectorActionTransformer: DequantizeLinear, DequantizeLinear, DequantizeLinear → Gemm on uint8, unless Gemm has no C or Gemm has no alpha
# out[0, 0] is -97.5, expected -181; allowed -181.000325 to -180.999675; 1 of 1 elements outside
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
   <uint8[1,1] k1 = {2}, float[1] k2 = {1}, uint8[1] k3 = {30}, int32[1] k4 = {-167}, float[1] k5 = {1}, float k6 = {1}> {
   a = DequantizeLinear(x, k6)
   b = DequantizeLinear(k1, k2, k3)
   c = DequantizeLinear(k4, k5)
   out = Gemm<alpha: float = 0.5> (a, b, c)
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
expected = np.array([-181.0], "float32").reshape(1, 1)
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
