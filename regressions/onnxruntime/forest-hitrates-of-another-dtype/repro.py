# TreeEnsemble(nodes_hitrates) on float64
# [ONNXRuntimeError] : 1 : FAIL : Exception during initialization: tree_ensemble_helper.cc:36 result.IsOK() was false. TreeEnsemble could not unpack tensor attribute nodes_hitrates
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

os.environ.setdefault('ORT_DISABLE_TELEMETRY', '1')
# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'TreeEnsemble could not unpack tensor attribute' in repr(e) else 125)
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 10, opset_import: ["" : 13, "ai.onnx.ml" : 5]>
main (double[1,1] x) => (double[1,1] out) {
   out = ai.onnx.ml.TreeEnsemble <n_targets = 1, tree_roots = [0], nodes_modes: tensor = uint8[1] {1}, nodes_featureids = [0], nodes_splits: tensor = double[1] {0}, nodes_truenodeids = [0], nodes_trueleafs = [1], nodes_falsenodeids = [1], nodes_falseleafs = [1], nodes_hitrates: tensor = float[1] {1}, leaf_targetids = [0, 0], leaf_weights: tensor = double[2] {0.2849607467651367,0.38619232177734375}> (x)
}
""")
inputs = {'x': np.array([1.0], "float64").reshape(1, 1)}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
