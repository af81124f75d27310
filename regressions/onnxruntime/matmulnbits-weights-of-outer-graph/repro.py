# QDQSelectorActionTransformer: If
# [ONNXRuntimeError] : 1 : FAIL : qdq_actions.cc:132 TransposeDQWeightsForMatMulNBits Missing required weight: k1 for node:
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

os.environ.setdefault('ORT_DISABLE_TELEMETRY', '1')
# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(1 if 'TransposeDQWeightsForMatMulNBits Missing required weight' in repr(e) else 125)
import numpy as np
import onnx
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 10, opset_import: ["" : 21]>
main (float16[1,1] x, bool y) => (float16[1,1] out)
   <uint8[1,1] k1 = {14}> {
   out = If(y) <then_branch: graph = rbody20 () => (float16[] c) {
      a = DequantizeLinear<axis = 0, block_size = 16> (k1, k2)
      b = MatMul(x, a)
      [node_Identity_0] c = Identity (b)
   }, else_branch: graph = rbody21 () => (float16[] d) 
      <float16[5,6] k3 = {50178,50537,48989,16892,18511,52456,50329,49961,18962,16848,17135,19083,48669,46818,18718,16856,14491,19462,50712,50722,50560,16877,16498,51555,52229,51807,52772,16785,51643,53213}>
{
      d = Identity(k3)
   }>
}
""")
# That syntax gives a narrow float as its bits: 50178 is -4.008, 50537 is -5.41, 48989 is -1.841, 16892 is 2.992, 18511 is 8.62, 52456 is -19.62, 50329 is -4.598, 49961 is -3.58, 18962 is 12.14, 16848 is 2.906, 17135 is 3.467, 19083 is 13.086, ...
model.graph.initializer.append(onnx.numpy_helper.from_array(np.array([1.0], "float16").reshape(1, 1), 'k2'))
inputs = {
    'x': np.array([1.0], "float16").reshape(1, 1),
    'y': np.array(True, "bool"),
}
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
options.add_session_config_entry("session.qdq_matmulnbits_accuracy_level", "1")  # float32
options.add_session_config_entry("session.x64quantprecision", "1")  # no saturation on AVX2
# The bug is gone with: disabled_optimizers=['QDQSelectorActionTransformer']
session = ort.InferenceSession(model.SerializeToString(), options)
outputs = session.run(None, inputs)
