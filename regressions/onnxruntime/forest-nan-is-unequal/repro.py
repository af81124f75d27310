# TreeEnsembleClassifier(missing values)
# out[0, 0] is -1.96875, expected 1.40625; allowed 1.40624866 to 1.40625134; 1 of 5 elements wrong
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
<ir_version: 6, opset_import: ["" : 11, "ai.onnx.ml" : 2, "com.microsoft" : 1]>
main (float[1,3] x) => (float[1,5] out) {
   a, out = ai.onnx.ml.TreeEnsembleClassifier <nodes_treeids = [0, 0, 0], nodes_nodeids = [0, 1, 2], nodes_modes: strings = ["BRANCH_NEQ", "LEAF", "LEAF"], nodes_featureids = [2, 0, 0], nodes_values: floats = [-2, 0, 0], nodes_truenodeids = [2, 0, 0], nodes_falsenodeids = [1, 0, 0], class_treeids = [0, 0], class_nodeids = [1, 2], class_ids = [0, 0], class_weights: floats = [1.40625, -1.96875], classlabels_int64s = [0, 1, 2, 3, 4]> (x)
}
""")
inputs = {'x': np.array([-2.0, 3.0, np.nan], "float32").reshape(1, 3)}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
actual = outputs[0]
expected = np.array([1.40625, 0.0, 0.0, 0.0, 0.0], "float32").reshape(1, 5)
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
