# ReluQuantRewrite: Relu → QuantizeLinear on float32
# out[1] is -1, expected 0; 2 of 4 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 9, opset_import: ["" : 19]>
main (float[4] x) => (float8e4m3fnuz[4] out)
   <float8e4m3fnuz k1 = {0}, float k2 = {1}> {
   a = Relu(x)
   out = QuantizeLinear(a, k2, k1)
}
""")
inputs = {'x': np.array([0.0, -1.0, -1.0, 0.0], "float32")}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
# The bug is gone with: disabled_optimizers=['ReluQuantRewrite']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
actual = outputs[0]
expected = np.array([0.0, 0.0, 0.0, 0.0], "float64")
np.testing.assert_array_equal(actual.astype(float), expected, err_msg="wrong result")
