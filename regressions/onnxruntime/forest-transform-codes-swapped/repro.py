# TreeEnsemble(post_transform=2) on float64
# out[0, 0] is 0.15610491, expected 0.5; allowed 0.499997139 to 0.500002861; 1 of 2 elements wrong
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
<ir_version: 10, opset_import: ["" : 13, "ai.onnx.ml" : 5]>
main (double[1,5] x) => (double[1,2] out) {
   out = ai.onnx.ml.TreeEnsemble <n_targets = 2, post_transform = 2, tree_roots = [0], nodes_modes: tensor = uint8[1] {0}, nodes_featureids = [4], nodes_splits: tensor = double[1] {0.5}, nodes_truenodeids = [0], nodes_trueleafs = [1], nodes_falsenodeids = [1], nodes_falseleafs = [1], leaf_targetids = [1, 1], leaf_weights: tensor = double[2] {0.671875,1.6875}> (x)
}
""")
inputs = {'x': np.array([1.0, 2.0, 3.0, 4.0, 5.0], "float64").reshape(1, 5)}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
actual = outputs[0]
expected = np.array([0.5, 0.8438951025545426], "float64").reshape(1, 2)
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
