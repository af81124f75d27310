# GatherSliceToSplitFusion: Gather, Slice → Slice, Slice on float32, unless Gather has no axis or Slice has no axes
# [ONNXRuntimeError] : 1 : FAIL : This is an invalid model. Error: two nodes with same node name (/GatherSliceToSplitFusion/).
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'two nodes with same node name' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (float[1,3] x) => (float[1,1] out, float[1,1] out1, float[1,1] out2)
   <int64[1] k1 = {0}, int64[1] k2 = {1}, int64[1] k3 = {1}, int64[1] k4 = {1}, int64[1] k5 = {1}, int64[1] k6 = {3}, int64[1] k7 = {0}, int64[1] k8 = {1}, int64[1] k9 = {1}, int64[1] k10 = {2}> {
   out = Gather<axis = 1> (x, k1)
   a = Slice(x, k5, k6, k2)
   out2 = Slice(a, k7, k8, k3)
   out1 = Slice(a, k9, k10, k4)
}
""")
inputs = {'x': np.array([1.0, 4.0, 7.0], "float32").reshape(1, 3)}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
# The bug is gone with: disabled_optimizers=['GatherSliceToSplitFusion']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
