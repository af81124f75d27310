# Imputer on rank 3
# out[0, 4, 1] is -5, expected 1; 2 of 18 elements wrong
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

os.environ.setdefault('ORT_DISABLE_TELEMETRY', '1')
# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'wrong result' in repr(e) else 125)
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13, "ai.onnx.ml" : 2, "com.microsoft" : 1]>
main (int64[1,6,3] x) => (int64[1,6,3] out) {
   out = ai.onnx.ml.Imputer <imputed_value_int64s = [-5, 1, -3]> (x)
}
""")
inputs = {'x': np.array([-4, -3, -4, -16, -12, -16, -8, -6, -8, -36, -27, -36, 0, 0, 0, -36, -27, -36], "int64").reshape(1, 6, 3)}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
actual = outputs[0]
expected = np.array([-4, -3, -4, -16, -12, -16, -8, -6, -8, -36, -27, -36, -5, 1, -3, -36, -27, -36], "int64").reshape(1, 6, 3)
np.testing.assert_array_equal(actual, expected, err_msg="wrong result")
