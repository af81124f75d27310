# Pad_Fusion: Pad → AveragePool on float32
# out[0, 0, 0] is 1, expected 0.5; allowed 0.499999106 to 0.500000894; 1 of 1 elements outside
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
main () => (float[1,1,1] out)
   <float[1,1,1] k1 = {1}, int64[6] k2 = {0,0,1,0,0,0}> {
   a = Pad(k1, k2)
   out = AveragePool<kernel_shape = [2]> (a)
}
""")
inputs = {}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_BASIC
# The bug is gone with: disabled_optimizers=['Pad_Fusion']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
actual = outputs[0]
expected = np.array([0.5], "float32").reshape(1, 1, 1)
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
