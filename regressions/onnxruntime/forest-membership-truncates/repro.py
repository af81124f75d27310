# TreeEnsemble
# out[0, 1] is -1.546875, expected -1.6875; allowed -1.6875016 to -1.6874984; 1 of 3 elements wrong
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
main (float[1,2] x) => (float[1,3] out) {
   out = ai.onnx.ml.TreeEnsemble <n_targets = 3, tree_roots = [0], nodes_modes: tensor = uint8[1] {6}, nodes_featureids = [1], nodes_splits: tensor = float[1] {-1}, nodes_truenodeids = [0], nodes_trueleafs = [1], nodes_falsenodeids = [1], nodes_falseleafs = [1], membership_values: tensor = float[4] {-1,0,64,nan}, leaf_targetids = [1, 1], leaf_weights: tensor = float[2] {-1.546875,-1.6875}> (x)
}
""")
inputs = {'x': np.array([-0.11757174, -0.2556923], "float32").reshape(1, 2)}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
actual = outputs[0]
expected = np.array([0.0, -1.6875, 0.0], "float32").reshape(1, 3)
np.testing.assert_allclose(actual, expected, rtol=0.001, atol=0.001, err_msg="wrong result")
