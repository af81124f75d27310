# Pad_Fusion: Pad → MaxPool(pads) on int8
# out[1, 0, 0] is -2, expected 0; 4 of 8 elements outside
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
main (int8[2,2,1] x) => (int8[2,2,2] out)
   <int64[6] k1 = {0,0,1,0,0,0}> {
   a = Pad(x, k1)
   out = MaxPool<pads = [1, 2], kernel_shape = [4]> (a)
}
""")
inputs = {'x': np.array([8, 0, -2, -6], "int8").reshape(2, 2, 1)}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_BASIC
# The bug is gone with: disabled_optimizers=['Pad_Fusion']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
actual = outputs[0]
expected = np.array([8, 8, 0, 0, 0, 0, 0, 0], "int8").reshape(2, 2, 2)
np.testing.assert_array_equal(actual, expected, err_msg="wrong result")
