# shape_inference: GRU(hidden_size) on float32, unless GRU has no sequence_lens
# the optimised model is not valid: [ShapeInferenceError] (op_type:GRU, node name: GRU_0): sequence_lens typestr: T1, has unsupported type: tensor(float)
# Exits 1 while the bug is there, and 0 once it is fixed.
import os
import sys

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import numpy as np
import onnx
import onnx.reference
import onnxsim

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (float[1,1,1] x) => (float[1,1,1] out)
   <float[1,3,1] k1 = {1,0,-1}, float[1,3,1] k2 = {0,-1,1}> {
   "", out = GRU <hidden_size = 1> (x, k1, k2, "", "")
}
""")
inputs = {'x': np.array([-2.0], "float32").reshape(1, 1, 1)}
optimised, _ = onnxsim.simplify(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
