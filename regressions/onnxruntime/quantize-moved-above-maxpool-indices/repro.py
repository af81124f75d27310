# QDQPropagationTransformer: MaxPool → QuantizeLinear on float32, unless QuantizeLinear's y_scale is 1 or QuantizeLinear's y_scale is 2
# out[0, 1, 0, 0] is 2, expected 3; 1 of 2 elements outside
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
main (float[1,2,1,2] x) => (int64[1,2,1,1] out, uint8[1,2,1,1] out1)
   <float k1 = {0.125}> {
   a, out = MaxPool<kernel_shape = [1, 2]> (x)
   out1 = QuantizeLinear(a, k1)
}
""")
inputs = {'x': np.array([46.0, 44.0, 45.0, 48.0], "float32").reshape(1, 2, 1, 2)}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_BASIC
# The bug is gone with: disabled_optimizers=['QDQPropagationTransformer']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
actual = outputs[0]
expected = np.array([0, 3], "int64").reshape(1, 2, 1, 1)
np.testing.assert_array_equal(actual, expected, err_msg="wrong result")
