# RemoveUnusedNodesPass: Attention(q_num_heads, kv_num_heads) on float32
# the optimised model is not valid: [ShapeInferenceError] Inference error(s): (op_type:Attention, node name: node): [ShapeInferenceError] present_key and present_value must be requested together.
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

import numpy as np
import onnx
import onnx.reference
import onnxscript.optimizer

model = onnx.parser.parse_model("""
<ir_version: 13, opset_import: ["" : 25]>
main (float[1,2,1,3] x, float[1,1,8] y) => (float[1,2,2,4] out)
   <float[1,1,8] k1 = {1,2,3,4,5,6,7,8}, float[1,2,1,4] k2 = {1,2,3,4,5,6,7,8}, float[1,1,6] k3 = {1,2,3,4,5,6}> {
   a, out, b = Attention<q_num_heads = 2, kv_num_heads = 2> (y, k1, k3, "", k2, x)
}
""")
inputs = {
    'x': np.array([1.0, 2.0, 3.0, 4.0, 5.0, 6.0], "float32").reshape(1, 2, 1, 3),
    'y': np.array([0.0, 0.0, 1.0, 0.0, 1.0, 0.0, 0.0, 1.0], "float32").reshape(1, 1, 8),
}
optimised = onnxscript.optimizer.optimize(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
