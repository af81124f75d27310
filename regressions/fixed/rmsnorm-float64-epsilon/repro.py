# SimplifiedLayerNormFusion: Pow → ReduceMean → Add → Sqrt → Div → Mul on float64
# out[0] is 1.9999975, expected 1.7888544; allowed 1.7888543819998084 to 1.788854381999855; 1 of 1 elements outside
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
main (double[1] x) => (double[1] out)
   <double k1 = {2}, double k2 = {1}, double[1] k3 = {-2}> {
   a = Pow(x, k1)
   b = ReduceMean<axes = [-1]> (a)
   c = Add(b, k2)
   d = Sqrt(c)
   e = Div(x, d)
   out = Mul(e, k3)
}
""")
inputs = {'x': np.array([-2.0], "float64")}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
# The bug is gone with: disabled_optimizers=['SimplifiedLayerNormFusion']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
actual = outputs[0]
expected = np.array([1.7888543819998317], "float64")
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
