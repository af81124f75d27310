# NameFixPass: Attention(q_num_heads, kv_num_heads) on float32, unless Attention has no nonpad_kv_seqlen
# the optimised model is not valid: [ShapeInferenceError] Inference error(s): (op_type:Attention, node name: node): [ShapeInferenceError] nonpad_kv_seqlen cannot be combined with past or present cache t
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

import numpy as np
import onnx
import onnx.reference
import onnxscript.optimizer

model = onnx.parser.parse_model("""
<ir_version: 13, opset_import: ["" : 25]>
main (float[1,1,1] x, int64[1] y, float[1,1,1] z) => (float[1,1,1,1] out)
   <float[1,1,1] k1 = {1}, float[1] k2 = {1}> {
   a, "", "", out = Attention <q_num_heads = 1, kv_num_heads = 1> (z, x, k1, k2, "", "", y)
}
""")
inputs = {
    'x': np.array([1.0], "float32").reshape(1, 1, 1),
    'y': np.array([1], "int64"),
    'z': np.array([1.0], "float32").reshape(1, 1, 1),
}
optimised = onnxscript.optimizer.optimize(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
