# Flatten2Reshape: Flatten(axis) on empty float32
# the optimised model is not valid: [ShapeInferenceError] Inference error(s): (op_type:Reshape, node name: node_Reshape_0): [ShapeInferenceError] Inferred shape and existing shape differ in dimension 1:
# Exits 1 while the bug is there, and 0 once it is fixed.
import sys

import numpy as np
import onnx
import onnx.reference
import onnxscript.optimizer

model = onnx.parser.parse_model("""
<ir_version: 7, opset_import: ["" : 13]>
main (float[0,1] x) => (float[1,0] out) {
   out = Flatten<axis = 0> (x)
}
""")
inputs = {'x': np.array([], "float32").reshape(0, 1)}
optimised = onnxscript.optimizer.optimize(model)
onnx.checker.check_model(optimised, full_check=True)
outputs = onnx.reference.ReferenceEvaluator(optimised).run(None, inputs)
