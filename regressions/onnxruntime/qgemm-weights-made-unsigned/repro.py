# Avx2WeightS8ToU8Transformer: QGemm on int8
# [ONNXRuntimeError] : 9 : NOT_IMPLEMENTED : Failed to find kernel for com.microsoft.QGemm(1) (node:'' ep:'CPUExecutionProvider'). Op with name () domain (com.microsoft) and type (QGemm) kernel is not ...
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

os.environ.setdefault('ORT_DISABLE_TELEMETRY', '1')
# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'This op has been implemented only' in repr(e) else 125)
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13, "com.microsoft" : 1]>
main (int8[2,2] x) => (int8[2,2] out)
   <int8 k1 = {2}, float k2 = {1}, int8 k3 = {5}, int8 k4 = {127}, int8[2,2] k5 = {18,19,74,8}, int32[2,2] k6 = {-5,8,-1,6}, float k7 = {1}, float k8 = {1}> {
   out = com.microsoft.QGemm (x, k7, k1, k5, k2, k3, k6, k8, k4)
}
""")
inputs = {'x': np.array([1, 2, 3, 4], "int8").reshape(2, 2)}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
options.add_session_config_entry("session.x64quantprecision", "1")  # no saturation on AVX2
# The bug is gone with: disabled_optimizers=['Avx2WeightS8ToU8Transformer']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
