# TransposeOptimizer_CPUExecutionProvider: Transpose(perm) → Resize(mode=cubic) → Transpose on float32
# [ONNXRuntimeError] : 1 : FAIL : Exception during initialization: upsamplebase.h:314 [ONNXRuntimeError] : 1 : FAIL : upsamplebase.h:579 ScalesValidation 'Cubic' mode only supports: * 2-D inputs ('Bicub
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'mode only supports' in repr(e) else 125)
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (float[1,2,1,1] x) => (float[1,2,1,1] out)
   <float[4] k1 = {1,1,2,0.75}> {
   a = Transpose<perm = [0, 2, 3, 1]> (x)
   b = Resize<mode = "cubic"> (a, "", k1)
   out = Transpose(b)
}
""")
inputs = {'x': np.array([1.0, 2.0], "float32").reshape(1, 2, 1, 1)}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
# The bug is gone with: disabled_optimizers=['TransposeOptimizer_CPUExecutionProvider']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
