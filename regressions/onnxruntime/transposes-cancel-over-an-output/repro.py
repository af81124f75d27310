# TransposeOptimizer: Neg → Transpose → Transpose → QuantizeLinear on float32
# out[0] is 0, expected -1; allowed -1.00000048 to -0.999999523; 1 of 1 elements outside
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
main (float[1] x) => (float[1] out, uint8[1] out1)
   <float k1 = {1}> {
   out = Neg(x)
   a = Transpose(out)
   b = Transpose(a)
   out1 = QuantizeLinear(b, k1)
}
""")
inputs = {'x': np.array([1.0], "float32")}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_BASIC
# The bug is gone with: disabled_optimizers=['TransposeOptimizer']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
actual = outputs[0]
expected = np.array([-1.0], "float32")
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
