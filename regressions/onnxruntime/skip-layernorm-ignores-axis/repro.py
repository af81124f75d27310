# SkipLayerNormFusion: Add → LayerNormalization(axis) on float32
# out[0, 0, 1] is 1.99999, expected -0.89442629; allowed -0.894439494 to -0.894413079; 4 of 4 elements outside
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
<ir_version: 8, opset_import: ["" : 17]>
main (float[1,2,2] x, float[1,2,2] y) => (float[1,2,2] out)
   <float[2] k1 = {1,2}> {
   a = Add(y, x)
   out = LayerNormalization<axis = 1> (a, k1)
}
""")
inputs = {
    'x': np.array([1.0, 2.0, 3.0, 4.0], "float32").reshape(1, 2, 2),
    'y': np.array([1.0, 2.0, 3.0, 4.0], "float32").reshape(1, 2, 2),
}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
# The bug is gone with: disabled_optimizers=['SkipLayerNormFusion']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
actual = outputs[0]
expected = np.array([-1.3416394, -0.8944263, 0.44721314, 2.6832788], "float32").reshape(1, 2, 2)
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
