# FuseMaxMinToClip: Max → Min on float32, unless Max's input 1 is a scalar
# the optimised model is not valid: [ShapeInferenceError] Inference error(s): (op_type:Clip, node name: node_Clip_0): [ShapeInferenceError] Inferred shape and existing shape differ in rank: (1) vs (4)
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

import numpy as np
import onnx
import onnx.reference
import onnxscript.optimizer

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (float[1] x) => (float[1,1,1,1] out)
   <float[1,1,1,1] k1 = {1}, float k2 = {-1}> {
   a = Max(x, k1)
   out = Min(a, k2)
}
""")
inputs = {'x': np.array([1.0], "float32")}
optimised = onnxscript.optimizer.optimize(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
