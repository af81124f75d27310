# QDQS8ToU8Transformer: DequantizeLinear → Sub on int8
# [ONNXRuntimeError] : 1 : FAIL : Exception during initialization: graph_utils.cc:479 [ONNXRuntimeError] : 1 : FAIL : graph.cc:4164 AddInitializedOrtValue Attempt to replace the existing tensor
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

os.environ.setdefault('ORT_DISABLE_TELEMETRY', '1')
# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'AddInitializedOrtValue Attempt to replace the existing' in repr(e) else 125)
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main () => (float out)
   <float k1 = {1}, int8 k2 = {-100}> {
   a = DequantizeLinear(k2, k1)
   out = Sub(a, a)
}
""")
inputs = {}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
options.add_session_config_entry("session.x64quantprecision", "1")  # no saturation on AVX2
# The bug is gone with: disabled_optimizers=['QDQS8ToU8Transformer']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
