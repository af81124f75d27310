# TreeEnsembleRegressor(post_transform=LOGISTIC)
# out[0, 0] is 0.0625, expected 0.51561993; allowed 0.515616754 to 0.515623113; 1 of 1 elements wrong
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
<ir_version: 7, opset_import: ["" : 12, "ai.onnx.ml" : 2, "com.microsoft" : 1]>
main (float[1] x) => (float[1,1] out) {
   out = ai.onnx.ml.TreeEnsembleRegressor <n_targets = 1, post_transform = "LOGISTIC", nodes_treeids = [0], nodes_nodeids = [0], nodes_modes: strings = ["LEAF"], nodes_featureids = [0], nodes_values: floats = [0], nodes_truenodeids = [0], nodes_falsenodeids = [0], target_treeids = [0], target_nodeids = [0], target_ids = [0], target_weights: floats = [0.0625]> (x)
}
""")
inputs = {'x': np.array([1.0], "float32")}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
actual = outputs[0]
expected = np.array([0.51561993], "float32").reshape(1, 1)
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
