# NoopElimination: Add on empty float32
# [ONNXRuntimeError] : 6 : RUNTIME_EXCEPTION : Exception during initialization: graph_utils.cc:549 Should be unreachable if CanRemoveNodeAndMergeEdges is in sync with the logic here.
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'Should be unreachable if CanRemoveNodeAndMergeEdges is' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (float[0] x) => (float[0] out)
   <float[0] k1 = {}> {
   out = Add(x, k1)
}
""")
inputs = {'x': np.array([], "float32")}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_BASIC
# The bug is gone with: disabled_optimizers=['NoopElimination']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
