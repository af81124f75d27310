# TreeEnsembleClassifier
# out[0] is 0, expected 1; 1 of 1 elements wrong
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
<ir_version: 4, opset_import: ["" : 7, "ai.onnx.ml" : 1, "com.microsoft" : 1]>
main (float[1] x) => (int64[1] out) {
   out, a = ai.onnx.ml.TreeEnsembleClassifier <nodes_treeids = [0], nodes_nodeids = [0], nodes_modes: strings = ["LEAF"], nodes_featureids = [0], nodes_values: floats = [0], nodes_truenodeids = [0], nodes_falsenodeids = [0], class_treeids = [0, 0], class_nodeids = [0, 0], class_ids = [0, 1], class_weights: floats = [-0.9375, -0.140625], classlabels_int64s = [0, 1]> (x)
}
""")
inputs = {'x': np.array([1.0], "float32")}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
actual = outputs[0]
expected = np.array([1], "int64")
np.testing.assert_array_equal(actual, expected, err_msg="wrong result")
