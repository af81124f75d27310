# ClipQuantRewrite: Clip → QuantizeLinear on float32, unless Clip has no min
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
main (float[1] x) => (int8[1] out)
   <float k1 = {-4}, int8 k2 = {0}, float k3 = {0.03125}> {
   a = Clip(x, k1)
   out = QuantizeLinear(a, k3, k2)
}
""")
inputs = {'x': np.array([1.0], "float32")}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
# The bug is gone with: disabled_optimizers=['ClipQuantRewrite']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
